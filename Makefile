PYTHON ?= python3
BIN := .venv/bin

# These need more than Python, so each has a target of its own.
SEPARATE := browser hosts clients deploy

.PHONY: run test test-browser test-hosts test-clients

# Options go in ARGS, as in: make run ARGS="--port 5000"
run: .venv/.local
	$(BIN)/hermit serve $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n auto $(SEPARATE:%=--ignore=tests/%) $(ARGS)

test-browser test-hosts test-clients: test-%: .venv/.dev
	$(BIN)/pytest tests/$* $(ARGS)

# Also needs chromium and npm on PATH.
test-browser: .venv/.browser .cache/axe/node_modules/axe-core

.cache/axe/node_modules/axe-core:
	npm install --silent --no-save --no-package-lock --ignore-scripts --prefix .cache/axe axe-core@4.14.1

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Hermit needs Python 3.11 or later. Try: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

# Each of these files records that the extra of its name is installed.
.venv/.local .venv/.dev .venv/.browser: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@
