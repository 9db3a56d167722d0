.PHONY: dashboards lint-panels
dashboards: ## write dashboards/*.json from dashboards/source
	go run ./dashboards/generate dashboards

PANEL_PACKAGES := tests/panels/node_modules/.package-lock.json

$(PANEL_PACKAGES): tests/panels/package-lock.json | tools-dev
	cd tests/panels && npm ci

lint-panels: $(PANEL_PACKAGES)
	cd tests/panels && node_modules/.bin/eslint --max-warnings 0

lint: lint-panels
# These run panels through Grafana's library.
test-integration test-e2e test-long test-faults bench-nodes: $(PANEL_PACKAGES)
