# What the rules share: the pods that an object makes, whether it is a workload or an Argo workflow.
package main

subject := sprintf("%s/%s", [input.kind, object.get(input.metadata, "name", object.get(input.metadata, "generateName", ""))])

long_running if input.kind in {"Deployment", "StatefulSet", "DaemonSet"}

pod_template := input.spec.template if long_running

pod_template := input.spec.template if input.kind in {"Job", "ReplicaSet"}

pod_template := input.spec.jobTemplate.spec.template if input.kind == "CronJob"

pod_template := input.template if input.kind == "PodTemplate"

pod_template := input if input.kind == "Pod"

measured if pod_template.metadata.labels["kneepoint.io/measured"] == "true"

workflow := input.spec if input.kind in {"Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate"}

workflow := input.spec.workflowSpec if input.kind == "CronWorkflow"

# steps are the templates that start a pod, named or inline, with the workflow's defaults filled in.
steps contains object.union(object.get(workflow, "templateDefaults", {}), template) if {
	some template in templates
	some kind in ["container", "containerSet", "script", "resource"]
	template[kind]
}

templates contains template if some template in workflow.templates

templates contains object.union({"name": task.name}, task.inline) if some task in workflow.templates[_].dag.tasks

templates contains object.union({"name": step.name}, step.inline) if some step in workflow.templates[_].steps[_]

step_subject(step) := sprintf("%s, template %s", [subject, step.name])

step_containers(step) := {step[kind] | some kind in ["container", "script"]} | listed if {
	listed := {container |
		some path in [["initContainers"], ["sidecars"], ["containerSet", "containers"]]
		some container in object.get(step, path, [])
	}
}

pods contains {"subject": subject, "spec": pod_template.spec, "containers": containers} if {
	containers := {container |
		some kind in ["initContainers", "containers"]
		some container in pod_template.spec[kind]
	}
}

pods contains {"subject": step_subject(step), "spec": spec, "containers": step_containers(step)} if {
	some step in steps

	# A template's security context replaces the workflow's; its volumes add to the workflow's.
	spec := {
		"securityContext": object.get(step, "securityContext", object.get(workflow, "securityContext", {})),
		"hostNetwork": object.get(workflow, "hostNetwork", false),
		"volumes": array.concat(object.get(workflow, "volumes", []), object.get(step, "volumes", [])),
	}
}

container_name(container) := object.get(container, "name", "main")
