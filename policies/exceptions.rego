# Every exception to the rules, by name, with its reason.
package main

# Upstream's images are built to run as root.
may_run_as_root if {
	pod_template.metadata.labels["kneepoint.io/app"] == "upstream"
	regex.match(`^(nginx-thrift|media-frontend|.+-service)$`, input.metadata.name)
}

# Only root may read RAPL's energy counters.
may_run_as_root if subject == "DaemonSet/power-exporter"

# Only root may sample every CPU, and read other containers' programs.
may_run_as_root if subject == "PodTemplate/profiler"

# These steps are never submitted, only called, and Argo gives them the security context of the calling workflow.
inherits_security_context if subject == "WorkflowTemplate/benchmark-steps"

# These have no numbered tag. Matching the end of the name lets them come from a mirror.
unversioned_images := {"/yg397/openresty-thrift:xenial", "/yg397/media-frontend:xenial"}

# Objects, as Kind/name, that may reach the host. Nothing that a benchmark run deploys needs to.
# The power exporter reads the sensors in the host's /sys, and the CPU exporter the pods' cgroups there.
# The profiler, which is an optional install, samples the host's processes.
host_access_allowed := {"DaemonSet/power-exporter", "DaemonSet/cpu-exporter", "PodTemplate/profiler"}
