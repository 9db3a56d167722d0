.PHONY: install uninstall demo

install: build ## install on the current kubeconfig's cluster [REGISTRY=...] [DEFAULTS="generator=k6"] [PROMETHEUS=namespace/name] [MOUNT_DASHBOARDS=true] [PROFILER=true]
	@scripts/install.sh $(DEFAULTS)

uninstall: build ## remove the install from the current kubeconfig's cluster, keeping the results [RESULTS=delete]
	@scripts/uninstall.sh

demo: lab-up ## start the lab and find a knee in a few minutes [ARGS="-p workload=compose-post"]
	@scripts/demo.sh $(ARGS)

.PHONY: docs
docs: ## generate docs/reference from the templates, the rules and the code
	go test ./images/kneepoint/internal/spec/params -run TheManual -update
	go test ./images/kneepoint/internal/record -run SchemaIsUpToDate -update
	go test ./images/kneepoint/internal/cli ./images/kneepoint/internal/report/publish ./alerts -run ReferenceIsUpToDate -update
