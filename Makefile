# Each target sets up what it needs, starting from Python 3.11+, git, make and g++.

PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
INSTALLED := $(VENV)/.installed
PYTEST := "$(BIN)/pytest" --numprocesses=auto --dist=loadfile

.PHONY: demo setup test test-slow test-current-llvm test-image lint lint-python lint-cxx docs

demo: setup
	PALM="$(BIN)/palm" examples/demo/run build/demo

setup: $(INSTALLED)
	"$(BIN)/palm" setup

test: setup
	$(PYTEST) -m "not slow"

test-slow: setup
	$(PYTEST) -m slow

test-current-llvm: $(INSTALLED)
	"$(BIN)/pytest" -m current_llvm tests/current_llvm

test-image: $(INSTALLED)
	PALM_TEST_IMAGE=$${PALM_TEST_IMAGE:-1} "$(BIN)/pytest" tests/image

lint: lint-python lint-cxx

lint-python: $(INSTALLED)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

lint-cxx: $(INSTALLED)
	"$(BIN)/python" .ci/lint_cxx.py

docs: $(INSTALLED)
	"$(BIN)/python" docs/generate_reference.py > docs/reference.md

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "palm needs Python 3.11+: make PYTHON=python3.12")'
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/python" -m pip install --quiet --editable '.[dev]'
	touch "$@"
