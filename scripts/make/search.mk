.PHONY: bench-search
bench-search: ## Measure the knee searches against simulated servers, and check their targets [BENCH_FLAGS='-seed 2']
	go run ./images/kneepoint/internal/knee/bench $(BENCH_FLAGS)
