PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check --quiet

.PHONY: help run demo stack test test-peers lint boards rules prices bench soak lock

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-11s %s\n", $$1, $$2}' Makefile

run: .venv/runtime ## Serve your Muse store; pass flags with ARGS="..."
	exec $(BIN)/muse-exporter serve $(ARGS)

demo: .venv/runtime ## Serve made-up sessions
	exec $(BIN)/muse-exporter demo $(ARGS)

stack: .venv/runtime ## Run the backends in Docker, and the exporter beside them
	PATH="$(CURDIR)/$(BIN):$$PATH" sh stack/native.sh $(ARGS)

test: .venv/dev ## Run the tests
	scripts/install-tools.sh
	$(BIN)/pytest --numprocesses auto --dist worksteal $(ARGS)

test-peers: .venv/dev ## Test against ntfy, Gitea, Phoenix and Grafana's packages (1.5 GB of downloads)
	scripts/install-tools.sh
	scripts/install-github-peers.sh
	scripts/install-phoenix.sh
	scripts/install-grafana-packages.sh
	$(BIN)/pytest -m peers $(ARGS)

lint: .venv/dev ## Check style, types and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

boards: .venv/dev ## Generate the Grafana boards
	$(BIN)/python -m dashboards

rules: .venv/dev ## Generate alerts/rules.yml from alert_rules/
	$(BIN)/python -m alert_rules

prices: .venv/dev ## Generate the table of list prices from genai-prices
	$(BIN)/python -m price_table

bench: .venv/dev ## Measure speed and memory
	$(BIN)/python -m benchmarks $(ARGS)

soak: .venv/dev ## Kill the exporter 200 times, and check that nothing is lost
	$(BIN)/python scripts/soak.py $(ARGS)

lock: ## Pin the dependencies again (needs uv)
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml \
		--output-file requirements/runtime.txt $(ARGS)
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml \
		--extra dev --constraint requirements/runtime.txt --output-file requirements/dev.txt $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: set PYTHON=")'
	$(PYTHON) -m venv .venv

.venv/runtime .venv/dev: .venv/%: requirements/%.txt pyproject.toml | $(BIN)/python
	$(PIP) install --requirement $< --editable .
	@touch $@
