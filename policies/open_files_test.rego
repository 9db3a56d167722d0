package main

server_with(command) := put(
	with_pod("containers/0/command", command),
	"/spec/template/metadata/labels/app.kubernetes.io~1part-of", "socialnetwork",
)

test_bare_command_fails if {
	every command in [[], ["mongod", "--port", "1"], ["sh", "-c", "exec mongod"]] {
		refused(server_with(command), "limit on open files")
	}
}

test_raised_limit_passes if {
	allowed(server_with(["sh", "-c", "ulimit -Sn 4096; exec mongod"]))
	allowed(server_with(["socialnetwork"]))
	allowed(put(server_with(["own"]), "/spec/template/metadata/annotations", {"kneepoint.io/open-files": "raised"}))
}
