PYTHON ?= python3
BIN := .venv/bin

# These need more than Python, so each has a target of its own.
SEPARATE := browser hosts clients proxy service deploy

# Bytecode is compiled by Lambda's version of Python. uv finds or downloads one, unless pyenv has it.
LAMBDA_PYTHON ?= $(or $(firstword $(wildcard $(shell pyenv root 2>/dev/null)/versions/3.13.*/bin/python)),3.13)
SAM := PATH="$(CURDIR)/.venv-sam/bin:$$PATH" SAM_CLI_TELEMETRY=0 .venv-sam/bin/sam

.PHONY: run test lint openapi commands benchmark build deploy test-deploy test-browser test-hosts test-clients test-proxy test-service

# Options go in ARGS, as in: make run ARGS="--port 5000"
run: .venv/.local
	$(BIN)/hermit serve $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n auto $(SEPARATE:%=--ignore=tests/%) $(ARGS)

test-browser test-hosts test-clients test-proxy test-service: test-%: .venv/.dev
	$(BIN)/pytest tests/$* $(ARGS)

# Also needs chromium and npm on PATH.
test-browser: .venv/.browser .cache/axe/node_modules/axe-core

.cache/axe/node_modules/axe-core:
	npm install --silent --no-save --no-package-lock --ignore-scripts --prefix .cache/axe axe-core@4.14.1

# Stack parameters go in ARGS, as in: make deploy ARGS="--parameter-overrides AllowedUsers=583231"
deploy: build
	$(SAM) deploy $(ARGS)

build: .venv-sam/.installed
	$(SAM) build

# Deploys to an emulator on loopback. It needs neither an AWS account nor Docker.
test-deploy: .venv/.dev .venv-sam/.installed .venv-rehearsal/.installed
	$(BIN)/pytest tests/deploy $(ARGS)

.venv-sam/.installed: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(LAMBDA_PYTHON) .venv-sam
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-sam aws-sam-cli==1.170.0 pooch uv
	@touch $@

.venv-rehearsal/.installed: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(LAMBDA_PYTHON) .venv-rehearsal
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-rehearsal ministack==1.5.33 aws-sam-translator
	$(BIN)/uv pip install --quiet --python .venv-rehearsal --target .venv-rehearsal/runtime awslambdaric
	@touch $@

# Also needs npm on PATH.
lint: .venv/.dev .cache/biome/node_modules/.bin/biome
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/cfn-lint template.yaml
	.cache/biome/node_modules/.bin/biome lint --error-on-warnings

.cache/biome/node_modules/.bin/biome:
	npm install --silent --no-save --no-package-lock --ignore-scripts --prefix .cache/biome @biomejs/biome@2.6.11

openapi: .venv/.dev
	$(BIN)/python -m hermit_local.openapi

commands: .venv/.dev
	$(BIN)/python -m scripts.command_reference

# mem0 gets an environment of its own, as its dependencies are not Hermit's.
benchmark: .venv/.dev .cache/mem0/.installed
	$(BIN)/python -m benchmarks.recall
	$(BIN)/python -m benchmarks.speed --mem0 .cache/mem0/bin/python
	$(BIN)/python -m benchmarks.cost
	$(BIN)/python -m benchmarks.crowds
	$(BIN)/python -m benchmarks.size
	$(BIN)/python -m benchmarks.cli_start

.cache/mem0/.installed: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear .cache/mem0
	$(BIN)/uv pip install --quiet --python .cache/mem0 mem0ai==2.2.1 fastembed==0.10.0 faiss-cpu==1.16.1
	@touch $@

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Hermit needs Python 3.11 or later. Try: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

# Each of these files records that the extra of its name is installed.
.venv/.local .venv/.dev .venv/.browser: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@
