PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/.app
	$(BIN)/dessandbox $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

.venv/.dev: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e ".[dev]"
	touch $@ .venv/.app
