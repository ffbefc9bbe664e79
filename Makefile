# Each target needs only Python 3.11+ and make, and sets up .venv for itself.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
PYTEST := $(BIN)/python -m pytest -q -n 2 --dist worksteal

.PHONY: run play test test-all test-slow test-exact test-oldest test-arm lint notebooks results benchmarks

run: .venv/installed
	$(BIN)/golfsim run experiments/first-run.toml
	$(BIN)/golfsim plot results/first-run

play: .venv/installed
	$(BIN)/golfsim play

test: .venv/installed-dev
	$(PYTEST)

test-slow: .venv/installed-dev
	$(PYTEST) -m slow

# Python's own arithmetic changes between releases. Give the newest that numba supports as PYTHON.
test-exact:
	$(PYTHON) -m pip install --quiet ".[dev]"
	$(PYTHON) -m pytest -q -n 2 -m "" tests/compiler/tracer tests/compiler/exact tests/players/plugins/test_awkward_players.py

# One run, solve and plot on the lowest version of each library that pyproject.toml allows.
test-oldest: .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet uv
	bash tests/release/on_oldest.sh $(BIN)

test-arm: .venv/installed
	bash tests/release/on_arm.sh $(BIN)/python

test-all: test test-slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: .venv/installed-notebooks
	$(BIN)/jupyter lab notebooks

results: .venv/installed-dev
	$(BIN)/python experiments/rebuild.py

benchmarks: .venv/installed-dev
	for name in simulator planners commands runs compare interfaces tuning learning solver pyramid odds levels table own_win_rate; do $(BIN)/python benchmarks/$$name.py || exit 1; done

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
