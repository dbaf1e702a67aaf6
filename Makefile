PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint

demo: $(VENV)/.local
	$(BIN)/attrition run --preset demo

# Many tests start the command, so its bytecode is compiled once beforehand.
test: $(VENV)/.dev
	$(BIN)/python -m compileall -q attrition
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Attrition needs Python 3.11 or newer")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@

$(VENV)/.local: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q torch==2.13.0 -e '.[local]'
	touch $@
