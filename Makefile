# Needs nothing but Python 3.11 or later and pip. `make demo ARGS="--port 8080"` passes options on.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo run test lint requirements

demo: .venv/.installed
	@$(BIN)/topicsite demo $(ARGS)

run: .venv/.installed
	@$(BIN)/topicsite serve $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses=2 --dist=loadfile $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	TOPICSITE_DATA_DIR=.mypy_cache/data $(BIN)/mypy

# Pins the dependencies in pyproject.toml anew. Needs uv.
COMPILE := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
requirements:
	$(COMPILE) -o requirements.txt
	$(COMPILE) --extra dev --extra postgres --extra redis -c requirements.txt -o requirements-dev.txt

.venv/.installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps -e .
	@touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	@touch $@
