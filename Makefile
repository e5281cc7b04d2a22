# Each target sets up what it needs in .venv, once. Only Python 3.11 or newer is required.
PYTHON ?= python3
BIN := .venv/bin
PINS := pyproject.toml constraints.txt

# Without cached bytecode, every process that a test starts would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint chaos manifests bench pins

run: .venv/.has-runtime
	$(BIN)/newsvane up --demo $(ARGS)

test: .venv/.has-dev .venv/.has-train
	@.ci/programs
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/.has-dev .venv/.has-train
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: .venv/.has-dev
	$(BIN)/python -m tests.chaos $(ARGS)

manifests: .venv/.has-dev
	$(BIN)/python -m pytest tests/stack/test_deploy.py -m manifests $(ARGS)

bench: .venv/.has-dev .venv/.has-train .venv/.has-bench
	$(BIN)/python -m benchmarks $(ARGS)

# Adds and drops pins after a change to pyproject.toml. ARGS=--upgrade also moves them.
pins: | $(BIN)/uv
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate -o constraints.txt $(ARGS)

# uv is many times quicker. pip follows if it fails, as only pip reads a mirror from pip.conf.
install = UV_SYSTEM_CERTS=1 $(BIN)/uv pip install -q -p $(BIN)/python -c constraints.txt $(2) -e '$(1)' \
	|| $(BIN)/python -m pip install -c constraints.txt -e '$(1)'

.venv/.has-runtime: $(PINS) | $(BIN)/uv
	@echo "Installing newsvane into .venv" >&2
	@$(call install,.,--compile-bytecode)
	@touch $@

.venv/.has-%: $(PINS) | $(BIN)/uv
	@echo "Installing the $* extra into .venv" >&2
	@$(call install,.[$*])
	@touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Needs Python 3.11 or newer: make PYTHON=python3.11")'
	@echo "Creating .venv" >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install -q --disable-pip-version-check uv
