PYTHON ?= python3
BIN := .venv/bin

.PHONY: lab test lint notebooks binder-check soak versions-check

lab: .venv/.lab
	$(BIN)/algstat-widgets $(OPTIONS)

test: .venv/.test
	$(BIN)/pytest -n 2 $(OPTIONS)

lint: .venv/.lint node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

# Run the chapters again and store their outputs.
notebooks: .venv/.test
	$(BIN)/python scripts/store_notebooks.py

# Take Binder's steps in a fresh environment, and use the result from outside the checkout.
binder-check: .venv/.test
	$(BIN)/pytest tests/install/check_binder.py

# Use every control of every chapter in a browser, and watch the memory during long use.
soak: .venv/.test
	$(BIN)/pytest tests/browser/check_soak.py $(OPTIONS)

# Install the wheel and a git address on other Pythons, front ends and dependency versions.
versions-check: .venv/.test
	$(BIN)/pytest tests/install/check_versions.py $(OPTIONS)

node_modules/.package-lock.json: package-lock.json
	npm ci --loglevel error

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Python 3.14 or later is needed: make PYTHON=python3.15 ...")'
	$(PYTHON) -m venv .venv

.venv/.lab: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m algstat_widgets.warm_up
	touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
