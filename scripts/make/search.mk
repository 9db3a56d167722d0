.PHONY: bench-search
bench-search: ## Measure the knee searches against simulated servers, and check their targets [BENCH_FLAGS='-seed 2']
	$(GO_TEST) ./images/kneepoint/internal/knee/bench -v -benchtime 1x -timeout 0 -bench Searches -args $(BENCH_FLAGS)
