.PHONY: bench-wrk2

bench-wrk2: tools ## check aborts, lead-in backlog and the offered rate with real wrk2, in about 8 minutes (wrk2 must be on the PATH)
	$(GO_TEST) -tags integration ./images/kneepoint/internal/load -run '^$$' -benchtime 1x -timeout 30m -bench RealWrk2
