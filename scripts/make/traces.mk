.PHONY: bench-traces
bench-traces: ## time the analysis of 10,000 and 100,000 traces, and check its targets
	$(GO_TEST) ./images/kneepoint/internal/observe/traces/bench -v -benchtime 1x -bench Analysis
