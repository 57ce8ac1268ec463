PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
# By file, since the tests of a file share fixtures such as a Dask cluster.
PYTEST := -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile
UV := $(BIN)/uv --quiet

.PHONY: demo test test-install test-oldest test-newest lint docs bench performance performance-pages

demo: $(VENV)/.installed
	$(BIN)/graphcut partition data/les-miserables.csv -k 4

test: $(VENV)/.installed-test
	$(BIN)/python $(PYTEST) $(ARGS)

test-install: $(VENV)/.installed-test
	$(BIN)/python -m pytest -m install tests/test_installed.py $(ARGS)

# Each in a new environment, with the lowest or the highest versions that pyproject.toml allows.
test-oldest: INTERPRETER = $(shell sed -n 's/^requires-python = ">=\(.*\)"/\1/p' pyproject.toml)
test-oldest: RESOLUTION = lowest-direct
test-newest: INTERPRETER = $(PYTHON)
test-newest: RESOLUTION = highest
test-oldest test-newest: test-%: $(VENV)/.installed-test
	$(UV) venv --clear --python $(INTERPRETER) $(VENV)/$*
	$(UV) pip compile --python $(VENV)/$* --resolution $(RESOLUTION) --extra all pyproject.toml \
		--output-file $(VENV)/$*/versions.txt
	$(UV) pip install --python $(VENV)/$* --constraints $(VENV)/$*/versions.txt --editable ".[test]"
	$(VENV)/$*/bin/python $(PYTEST) $(ARGS)

lint: $(VENV)/.installed-test $(VENV)/.installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed-docs
	$(BIN)/zensical build --strict --clean

bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

performance: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks --store $(ARGS)

performance-pages: $(VENV)/.installed-test
	$(BIN)/python -m benchmarks.pages

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	touch $@

# One stamp per extra of pyproject.toml.
$(VENV)/.installed-%: pyproject.toml | $(BIN)/pip
	$(INSTALL) ".[$*]"
	touch $@
