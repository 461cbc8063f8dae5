PYTHON ?= python3
DIR ?= .
unexport DIR
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test lint test-install test-hosts bench docs screenshot setup ripgrep runners

# zsh and sh leave the tilde in DIR=~/project as it is.
run: setup
	@case "$$FOLDER" in "~/"*) FOLDER="$$HOME/$${FOLDER#??}";; esac; $(BIN)/workbench ui "$$FOLDER"
run: export FOLDER := $(value DIR)

test: setup runners
	$(BIN)/pytest -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-install: setup
	$(BIN)/pytest -m install

test-hosts: setup
	sh tests/hosts/install.sh
	$(BIN)/pytest -m hosts

bench: setup runners
	$(BIN)/python -m tests.benchmarks $(CORPORA)

docs: setup
	$(BIN)/python -m tests.docs.tool_reference

screenshot: setup
	$(BIN)/python -m tests.screens.screenshot

setup: $(READY) ripgrep

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"workbench needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

runners: $(READY)
	sh tests/runners/tools/install.sh $(BIN)/python

ripgrep:
	@sh .ci/system-package rg ripgrep || true
