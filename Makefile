PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PEERS := benchmarks/peers

.PHONY: demo test test-all lint bench bench-quick fuzz soak generated npm clean

demo: $(VENV)/.product
	$(BIN)/fairdice demo

test: $(VENV)/.tools
	$(BIN)/pytest -q -n 3 -m "not slow"

# coverage's own limit is on lines and branches together, so the last line holds the branches alone to it.
test-all: $(VENV)/.tools
	$(BIN)/pytest -q -n 3 -p no:fairdice -p tests.support.late_plugin --cov --cov-report=term --cov-report=json
	@$(BIN)/python -c 'import json, sys; \
		share = json.load(open("$(VENV)/coverage.json"))["totals"]["percent_branches_covered"]; \
		print(f"Branches of fairdice_protocol covered: {share:.2f}% (95% needed)"); sys.exit(share < 95)'

lint: $(VENV)/.tools node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent lint

bench: $(VENV)/.tools $(PEERS)/node_modules/.installed $(PEERS)/.venv/.installed
	$(BIN)/python -m benchmarks

bench-quick: $(VENV)/.tools $(PEERS)/node_modules/.installed
	@$(BIN)/python -m benchmarks.peers --quick

$(PEERS)/node_modules/.installed: $(PEERS)/package.json
	cd $(PEERS) && npm install --no-package-lock --no-audit --no-fund --loglevel=error
	touch $@

$(PEERS)/.venv/.installed: $(PEERS)/requirements.txt | $(BIN)/python
	$(BIN)/python -m venv $(PEERS)/.venv
	$(PEERS)/.venv/bin/pip install --quiet --requirement $<
	touch $@

fuzz: $(VENV)/.tools
	$(BIN)/pip install --quiet atheris
	$(BIN)/python -m tests.fuzz --seconds 90

soak: $(VENV)/.tools
	$(BIN)/python -m benchmarks.soak

generated: $(VENV)/.product
	$(BIN)/python vectors/generate.py
	$(BIN)/fairdice schema > docs/schema.json
	$(BIN)/python -m fairdice_web.schema > client/fairdice_web/static/core/schema.js

npm: $(VENV)/.product node_modules
	$(BIN)/python npm/build.py dist

clean:
	rm -rf $(VENV) node_modules dist .mypy_cache .ruff_cache .pytest_cache .hypothesis
	rm -rf $(PEERS)/.venv $(PEERS)/node_modules

node_modules: package.json
	npm install --no-audit --no-fund --loglevel=error
	touch $@

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit("fairdice needs Python 3.14 or later" if sys.version_info < (3, 14) else 0)'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.tools: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.product
