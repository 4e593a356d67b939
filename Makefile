PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# The checks load the settings, which would otherwise create the real data folder.
CHECK := LEADERBOARD_HOME=$(CURDIR)/.venv/check-home
# Each worker takes whole files, in the order of tests/conftest.py, so a module's fixtures are made once.
PARALLEL := --numprocesses auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder

.PHONY: run install test test-postgresql bench survive record-release lint format lock

run: .venv/.runtime
	@exec $(BIN)/python manage.py serve $(ARGS)

install: .venv/.development

# These targets start many processes, and without cached bytecode each would compile the project again.
test test-postgresql bench survive: export PYTHONDONTWRITEBYTECODE :=

test: install
	$(BIN)/python -m pytest $(PARALLEL) $(ARGS)

test-postgresql: install
	$(BIN)/python -m tests.on_postgresql $(PARALLEL) $(ARGS)

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

survive: install
	$(BIN)/python -m scripts.survive $(ARGS)

record-release: install
	$(BIN)/python -m scripts.record_release $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(CHECK) $(BIN)/mypy
	$(BIN)/lint-imports
	$(CHECK) $(BIN)/python manage.py makemigrations --check --dry-run

format: install
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -o requirements.txt
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --all-extras --group dev -c requirements.txt -o requirements-dev.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.runtime: requirements.txt pyproject.toml | $(BIN)/python
	@echo "Installing into .venv ..."
	@$(PIP) -r requirements.txt
	@$(PIP) --no-deps -e .
	@touch $@

.venv/.development: requirements-dev.txt .venv/.runtime
	@echo "Installing the test tools ..."
	@$(PIP) -r requirements-dev.txt
	@touch $@
