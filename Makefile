# Ray and numba have wheels for these Pythons, on Linux and on Macs with Apple silicon.
SUITS := import platform as p, sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14) or (p.system(), p.machine()) == ("Darwin", "x86_64"))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python3.14; do $$python -c '$(SUITS)' 2> /dev/null && echo $$python && break; done)
BIN := .venv/bin
READY := .venv/.installed
DEV := $(READY) .venv/.installed-dev
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
# A file stays on one worker, which shares its fixtures, and files go in the order of conftest.py.
# Without bytecode, each of the many processes that the tests start would compile erclab again.
PYTEST := PYTHONDONTWRITEBYTECODE= tests/isolated.sh $(BIN)/pytest --dist loadfile --no-loadscope-reorder

.PHONY: sweep ui lint check test test-features test-long bench

sweep: $(READY)
	@$(BIN)/erclab sweep $(ARGS)

ui: $(READY)
	@$(BIN)/erclab ui $(ARGS)

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check: lint
	$(PYTEST) --numprocesses 2 -m 'not slow and not long' $(ARGS)

# mypy uses one core, so the tests run beside it.
test: $(DEV)
	@$(MAKE) --no-print-directory --jobs 2 lint test-features

# Three workers suit two cores, since many tests wait for Ray, a server or a browser.
test-features: $(DEV)
	$(PYTEST) --numprocesses 3 -m 'not long' $(ARGS)

test-long: $(DEV)
	$(PYTEST) --numprocesses 3 -m long $(ARGS)

bench: $(DEV)
	@$(BIN)/python -m benchmarks $(ARGS)

.venv/.installed: pyproject.toml constraints.txt
	@$(or $(PYTHON),false) -c '$(SUITS)' || { echo 'erclab needs Python 3.11 to 3.14, on Linux or a Mac with Apple silicon; name one with PYTHON=' >&2; exit 1; }
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(INSTALL) '.[dev]'
	touch $@
