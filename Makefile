PYTHON ?= python3
BIN := .venv/bin
# pip compiles the libraries, but not a package installed in place.
COMPILE := $(BIN)/python -m compileall -q oracle_pipeline assets sensors
QUICK_TESTS := $(addprefix tests/,checks diagnosis formats privacy storage test_architecture.py)
# These fuzz, start processes or run whole commands.
QUICK_TESTS += $(addprefix --ignore-glob=*/test_,fuzz.py scan.py adding_a_check.py planted.py forgetting.py)

.PHONY: install demo test test-quick test-packaging lint bench docs lock

install: .venv/.runtime

demo: .venv/.runtime
	$(BIN)/oracle demo

# Three workers suit two cores too, since several tests mostly wait on a daemon or a rate limit.
test: .venv/.dev
	$(BIN)/pytest -q -n 3 --dist worksteal -m "not packaging"

test-quick: .venv/.dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal -m "not public_data" $(QUICK_TESTS)

test-packaging: .venv/.dev
	$(BIN)/pytest -q -m packaging tests/packaging

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev .venv/peer
	$(BIN)/python -m benchmarks

docs: .venv/.dev
	$(BIN)/python -m oracle_pipeline.workflows.reports.table_reference > docs/tables.md
	$(BIN)/python -c 'from oracle_pipeline.writing.check_reference import reference_page as page; print(page(), end="")' > docs/checks.md

# Needs uv.
LOCK := uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate -q
lock:
	$(LOCK) --all-extras -o requirements-dev.lock
	$(LOCK) --extra postgres -c requirements-dev.lock -o requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.runtime: requirements.lock pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --no-deps -r requirements.lock -e .
	$(COMPILE)
	touch $@

.venv/.dev: requirements-dev.lock pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --no-deps -r requirements-dev.lock -e .
	$(COMPILE)
	touch $@ .venv/.runtime

# The tool that `oracle scan` is measured against, kept out of our own environment.
.venv/peer: | $(BIN)/python
	$(PYTHON) -m venv $@
	$@/bin/python -m pip install -q agentdebugx==0.5.2
