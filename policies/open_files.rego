# A runtime may start pods with a soft limit of 1,024 open files, which a run would report as the hardware's knee.
package main

deny contains message if {
	pod_template.metadata.labels["app.kubernetes.io/part-of"] == "socialnetwork"
	not pod_template.metadata.annotations["kneepoint.io/open-files"] == "raised"
	server := pod_template.spec.containers[0]
	not raises_open_files(server)
	message := sprintf(
		"%s: container %s keeps the runtime's limit on open files; put its flags in args and leave its command, or annotate the pod with %s",
		[subject, server.name, "kneepoint.io/open-files: raised"],
	)
}

# Go programs raise their own.
raises_open_files(server) if server.command[0] in {"kneepoint", "socialnetwork"}

raises_open_files(server) if startswith(server.command[2], "ulimit -Sn ")
