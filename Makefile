# Every target sets up .venv first. PYTHON names the Python that makes it, and ARGS goes to the command.
PYTHON ?= python3
TORCH ?= torch==2.13.0
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest --numprocesses logical --maxprocesses 4 --dist worksteal
# Tests start many processes, each of which would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-all lint test-wheel test-torch test-xlm test-trl bench screenshots docs

run: .venv/has-package
	$(BIN)/maze-explorer serve $(ARGS)

test: .venv/has-tools
	$(PYTEST) -m "not slow" $(ARGS)

test-all: .venv/has-tools
	$(PYTEST) $(ARGS)

lint: .venv/has-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-wheel: .venv/has-tools
	$(BIN)/python -m pytest tests/installed/test_install.py $(ARGS)

# torch stays out of .venv's own packages, so that the other tests show that nothing needs it.
test-torch: .venv/has-tools .venv/torch/torch
	PYTHONPATH=$(CURDIR)/.venv/torch $(BIN)/python -m pytest tests/test_notebooks.py tests/integrations/test_evaluator.py \
		tests/planning/scoring/test_drawn.py -k "training or tensors or hrms" $(ARGS)

.venv/torch/torch: | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --target .venv/torch $(TORCH)

test-xlm:
	PYTHON=$(PYTHON) tests/xlm_core/run $(ARGS)

test-trl:
	PYTHON=$(PYTHON) tests/trl_trainer/run $(ARGS)

bench: .venv/has-tools
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/has-tools
	$(BIN)/python docs/make_reference.py

screenshots: .venv/has-tools
	$(BIN)/python -m assets.make_screenshots
	$(BIN)/python assets/make_contact_sheet.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("Maze Explorer needs Python 3.11 or later. Try: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/has-package: pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv. The first time takes a minute."
	$(BIN)/pip install --quiet -e '.[ask,hub,trace]'
	@touch $@

.venv/has-tools: pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv, with the development tools. The first time takes a few minutes."
	$(BIN)/pip install --quiet --no-compile -e '.[dev]'
	@touch $@ .venv/has-package
