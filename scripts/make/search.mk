.PHONY: bench-search
bench-search: ## Measure the knee searches against simulated servers, and check their targets
	go run ./images/kneepoint/internal/knee/bench $(BENCH_FLAGS)
