package main

test_each_way_onto_the_host_fails if {
	every path, value in {
		"hostNetwork": true,
		"hostPID": true,
		"hostIPC": true,
		"volumes": [{"name": "root", "hostPath": {"path": "/"}}],
		"containers/0/ports": [{"containerPort": 80, "hostPort": 80}],
		"containers/0/securityContext": {"privileged": true},
	} {
		refused(with_pod(path, value), "reaches the host")
	}
}

test_capabilities_stop_at_the_baseline if {
	allowed(with_pod("containers/0/securityContext", {"capabilities": {"add": ["SETUID"]}}))
	refused(with_pod("containers/0/securityContext", {"capabilities": {"add": ["SYS_ADMIN"]}}), "SYS_ADMIN")
}

test_workflow_volumes_count if {
	refused(put(good_workflow, "/spec/volumes", [{"name": "root", "hostPath": {"path": "/"}}]), "hostPath")
}

test_only_the_profilers_template_may_be_privileged if {
	template := {"kind": "PodTemplate", "template": with_pod("hostPID", true).spec.template}
	refused(object.union(template, {"metadata": {"name": "other", "namespace": "n"}}), "hostPID")
	allowed(object.union(template, {"metadata": {"name": "profiler", "namespace": "n"}}))
}

test_explicit_false_passes if allowed(with_pod("hostNetwork", false))

test_named_exception_passes if {
	allowed(with_pod("hostPID", true)) with host_access_allowed as {"Deployment/text-service"}
}
