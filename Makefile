PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet

# The tests start many processes, and each would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run demo test lint bench pins browsers debian-browsers kernels bounds

run: .venv/run-ready  ## Start the workbench. Flags go in ARGS.
	$(BIN)/python app.py $(ARGS)

demo: .venv/run-ready  ## Build the examples and a guided story as a static site, in site/.
	$(BIN)/python -m docs.demo site

test: browsers kernels  ## Run every test, those in the browser too.
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# Compiled beforehand, or else each of pytest's workers would compile the same kernels.
kernels: .venv/run-ready
	$(BIN)/python -c 'from askac_core.service.precompile import compile_every_agent as go; go()'

bounds: .venv/test-ready  ## Run every agent once with each index checked, compiled unoptimised.
	NUMBA_BOUNDSCHECK=1 NUMBA_OPT=0 $(BIN)/python -m pytest --quiet \
		tests/compiled tests/agents/test_every_agent.py \
		-k 'bounds_check or (checkpoints and (two-rooms or pinball-easy))'

lint: .venv/test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench-ready  ## Measure speed against the peers. Topics go in ARGS.
	$(BIN)/python -m benchmarks $(ARGS)

pins:  ## Pin the newest versions that pyproject.toml allows. Needs uv.
	uv pip compile pyproject.toml $(PIN_FLAGS) -o requirements.txt
	uv pip compile pyproject.toml $(PIN_FLAGS) --extra dev -c requirements.txt -o requirements-dev.txt

PIN_FLAGS := --quiet --universal --python-version 3.11 --no-header --no-annotate --upgrade

browsers: debian-browsers .venv/test-ready
	@tests/browser/install-browsers $(BIN)/python

# Apart, so that it need not wait for pip.
debian-browsers:
	@tests/browser/install-browsers

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/run-ready: requirements.txt pyproject.toml | $(BIN)/python
	@echo "Installing packages into .venv"
	$(PIP) -r requirements.txt --editable .
	$(BIN)/python -m compileall -q askac_core
	@touch $@

.venv/test-ready: requirements-dev.txt .venv/run-ready
	$(PIP) --no-compile -r requirements-dev.txt
	@touch $@

.venv/bench-ready: .venv/test-ready
	$(PIP) --constraint requirements-dev.txt --editable '.[peers]'
	@touch $@
