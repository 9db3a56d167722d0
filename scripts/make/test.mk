.PHONY: test lint test-unit test-alerts test-integration test-arm64 test-e2e test-long test-faults bench-overhead bench-reset bench-lanes bench-abort bench-sweep bench-nodes bench-scale-out bench-diagnosis bench-generators

# lint runs vet, which would otherwise analyse every dependency again for each kind of build.
GO_TEST := go test -vet=off
# Less garbage collection saves a quarter of a long compilation. Nothing that is measured runs with it.
LESS_GC := GOGC=400 GOMEMLIMIT=4GiB
# The race detector needs cgo.
go_test = CGO_ENABLED=1 $(GO_TEST) -race -timeout 20m $(1) $(2)
# These start no goroutine, and their tests take four times as long under the detector.
WITHOUT_RACE := $(addprefix kneepoint/images/kneepoint/internal/,deploy report/compare spec/params)
WITH_SERVERS = $(patsubst ./%/,kneepoint/%,$(sort $(dir $(shell grep -rl --include '*_test.go' '^//go:build integration' .))))
WITHOUT_SERVERS = $(filter-out $(WITH_SERVERS) $(WITHOUT_RACE),$(shell go list ./...))
E2E := $(GO_TEST) -tags e2e -count 1 -v ./tests/e2e
TEST_LAB := FULL=true NODES=3 NODE_CPUS=none WRK2=none

test: lab-preflight tools lint test-policies test-integration test-e2e ## everything that CI runs

lint: tools-dev ## golangci-lint, eslint, shellcheck, yamllint and argo lint
	$(LESS_GC) golangci-lint run
	git ls-files -z --cached --others --exclude-standard '*.sh' .ci/run | xargs -0 shellcheck --external-sources
	yamllint --strict .
	argo lint --offline --no-color workflows/benchmark.yaml workflows/benchmark-steps.yaml workflows/study.yaml workflows/scale-out.yaml workflows/node-benchmarks.yaml workflows/examples/*.yaml

test-unit: ## the unit tests, which need only Go and a C compiler
	@$(call go_test,,$(filter-out $(WITHOUT_RACE),$(shell go list ./...)))
	$(GO_TEST) $(WITHOUT_RACE)

test-alerts: tools ## check the Prometheus rules, and run their promtool tests
	$(GO_TEST) -tags integration ./alerts

# Packages that start servers measure them, so they run one at a time. Compiling comes first, on every core.
test-integration: tools ## the unit tests, and those against real stores, generators and Prometheus
	$(LESS_GC) CGO_ENABLED=1 go list -race -tags integration -deps -test -export ./... >/dev/null
	$(GO_TEST) -tags integration $(WITHOUT_RACE)
	@$(call go_test,-tags integration,$(WITHOUT_SERVERS))
	@$(call go_test,-p 1 -tags integration,$(filter-out $(WITHOUT_RACE),$(WITH_SERVERS)))

test-arm64: tools ## build the arm64 programs, and have them answer requests under QEMU (not in CI)
	ARCHES=arm64 REGISTRY= scripts/images.sh
	$(GO_TEST) -tags arm64programs -count 1 -v ./tests/arm64

test-e2e: ## the real workflows in a new lab, which is then stopped and checked for leftovers
	$(MAKE) lab-up $(TEST_LAB)
	$(E2E) -parallel 3 -timeout 45m -skip '^Test(Fault|Long)' || { $(MAKE) lab-down; exit 1; }
	$(MAKE) lab-check

test-long: ## store topologies, node benchmarks, an outside client and flame graphs, in the lab (not in CI)
	$(MAKE) lab-up $(TEST_LAB)
	$(E2E) -timeout 75m -run '^TestLong'

test-faults: ## break pods, nodes, monitoring and Argo in the middle of runs, in the lab
	$(MAKE) lab-up $(TEST_LAB)
	$(E2E) -parallel 3 -timeout 1h -run '^Test(Quick)?Fault'

bench-generators: tools ## set the load pods' CPU for each request against the plain generators' (wrk2 must be on the PATH)
	$(GO_TEST) -tags integration ./images/kneepoint/internal/load -run '^$$' -benchtime 1x -timeout 45m -bench GeneratorCost

bench-overhead: lab-up ## time a trial's overhead beyond its load [ARGO_REQUEUE=10s]
	$(E2E) -run '^$$' -benchtime 1x -timeout 1h -bench Overhead

bench-reset: lab-up ## time the reset of a Reed98-sized data set
	$(E2E) -run '^$$' -benchtime 1x -timeout 1h -bench Reset

bench-lanes: ## time the calibration server's search on three lanes and on one
	$(MAKE) lab-up NODES=3
	$(E2E) -run '^$$' -benchtime 1x -timeout 1h -bench Lanes

bench-abort: lab-up ## time a wrk2 trial that can't pass [WRK2=/path]
	$(E2E) -run '^$$' -benchtime 1x -timeout 1h -bench Abort

bench-sweep: lab-up ## run a sweep of 135 short trials
	$(E2E) -run '^$$' -benchtime 1x -timeout 3h -bench LongSweep

bench-diagnosis: lab-up ## plant a bottleneck in a service, then in a store, and check that each is named
	$(E2E) -run '^$$' -benchtime 1x -timeout 1h -bench PlantedBottlenecks

bench-nodes: ## run node benchmarks across the network too, with a failing and a hanging test
	$(MAKE) lab-up NODES=3
	$(E2E) -run '^$$' -benchtime 1x -timeout 30m -bench NodeBenchmarks

bench-scale-out: ## find the knees of 1, 2 and 3 CPU-capped nodes [NODE_CPUS=0.35]
	$(MAKE) lab-up NODES=3 NODE_CPUS=$(or $(NODE_CPUS),0.35)
	$(E2E) -run '^$$' -benchtime 1x -timeout 3h -bench ScaleOut
