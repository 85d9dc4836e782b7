PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-full lint bench

demo: .venv/installed
	$(BIN)/secondguess demo demo

test-full: MARKERS := -m ""
test test-full: .venv/installed-dev
	@$(BIN)/python -m tests.find_browser || $(BIN)/playwright install chromium >/dev/null 2>&1 || \
		echo "Skipping the browser tests: install Chromium, or set SECONDGUESS_BROWSER to its path."
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(MARKERS) $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.explainers

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "Python 3.11 to 3.14 is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -r requirements.txt --editable .
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install --quiet -c requirements.txt -r requirements-dev.txt
	touch $@
