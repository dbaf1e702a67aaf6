PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST := $(VENV)/lowest
DEMO_RUN := runs/demo-$(shell date +%Y%m%d-%H%M%S)
# They run the commands, read files, and use the checkers and the judge.
QUICK_TESTS := tests/release/test_interface.py::test_a_command_keeps_its_exit_code_and_json_keys \
	tests/core/files/test_documents.py tests/core/files/test_text.py tests/constraints/test_checkers.py tests/agents/test_judge.py

# The tests fill the cores already, so threads in numpy would only spin.
# Loading LangSmith's plugin would have pytest rewrite the assertions of that whole package.
# Rewritten assertions are kept as bytecode, even where the environment says to write none.
PYTEST := OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist worksteal \
	--disable-plugin-autoload -p xdist -p hypothesispytest

.PHONY: demo compiled test test-all test-lowest lint

demo: $(VENV)/.local
	$(BIN)/attrition run examples/demo.yaml --out $(DEMO_RUN)
	@$(BIN)/python examples/lost_detail.py $(DEMO_RUN)
	@echo "First activate the environment: . $(BIN)/activate"

test: compiled
	$(PYTEST) -m 'not heavy'

# Every test, with those that start a browser, worker processes or a cluster. ONLY=heavy runs just those.
test-all: compiled
	$(PYTEST) -m '$(ONLY)'

# Some tests start the command, so its bytecode is compiled once beforehand.
compiled: $(VENV)/.dev
	$(BIN)/python -m compileall -q attrition

# The lower bounds in pyproject.toml are tested in a second environment, which has the oldest version of each.
test-lowest: $(LOWEST)/.ready
	$(LOWEST)/bin/python -m pytest -q -p no:cacheprovider $(QUICK_TESTS)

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

$(LOWEST)/.ready: $(VENV)/.dev
	$(BIN)/uv venv -q --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install -q --python $(LOWEST)/bin/python --resolution lowest-direct --only-binary :all: \
		-e . 'pytest>=9' 'hypothesis>=6.100'
	touch $@

$(VENV)/.local: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q torch==2.13.0 -e '.[local]'
	touch $@
