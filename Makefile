PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/.app
	$(BIN)/dessandbox $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent lint

node_modules/.installed: package.json
	npm install --no-audit --no-fund
	touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	    echo "DES Sandbox needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

.venv/.dev: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e ".[dev]"
	touch $@ .venv/.app
