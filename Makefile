PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint

demo: .venv/installed
	@$(BIN)/autograder demo

test: .venv/installed
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow" -rfEs

test-slow: .venv/installed
	$(BIN)/pytest -n 2 --dist loadfile -m slow -rfEsP

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --exclude ./assignments .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[course,dask,nbgrader,web,dev]"
	$(BIN)/python -m compileall -q -x templates autograder
	touch $@
