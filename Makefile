PYTHON ?= python3
DIR ?= .
unexport DIR
# Else each process that a test starts would compile the sources.
unexport PYTHONDONTWRITEBYTECODE
VENV ?= .venv
PINS ?= constraints.txt
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: run test lint test-lowest test-newest test-install test-hosts test-tasks bench docs screenshot setup ripgrep runners

# zsh and sh leave the tilde in DIR=~/project as it is.
run: setup
	@case "$$FOLDER" in "~/"*) FOLDER="$$HOME/$${FOLDER#??}";; esac; $(BIN)/workbench ui "$$FOLDER"
run: export FOLDER := $(value DIR)

test: setup runners
	$(BIN)/pytest -n auto --dist worksteal $(TESTS)

# Other versions of Textual and Pygments draw other pictures.
test-lowest: .cache/lowest.txt
	$(MAKE) test VENV=.cache/lowest PINS=$< TESTS='--ignore-glob=*snapshots.py $(TESTS)'

.cache/lowest.txt: pyproject.toml .ci/lowest_versions.py
	mkdir -p .cache
	$(PYTHON) .ci/lowest_versions.py > $@

test-newest:
	python=$$(sh .ci/newest-python) && $(MAKE) test VENV=.cache/newest PYTHON="$$python"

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

test-tasks: setup runners
	sh tests/runners/tools/install.sh $(BIN)/python tasks
	$(BIN)/pytest -n auto -m tasks

bench: setup runners
	$(BIN)/python -m tests.benchmarks $(CORPORA)

docs: setup
	$(BIN)/python -m tests.docs.tool_reference
	$(BIN)/python -m tests.docs.code_reference
	$(BIN)/python -m tests.docs.audit_reference

screenshot: setup
	$(BIN)/python -m tests.screens.screenshot

setup: $(READY) ripgrep

$(READY): pyproject.toml $(PINS)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"workbench needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV) || { echo "On Debian, first: sudo apt-get install python3-venv"; exit 1; }
	$(BIN)/pip install --quiet --constraint $(PINS) --editable '.[dev]'
	@touch $@

runners: $(READY)
	sh tests/runners/tools/install.sh $(BIN)/python

ripgrep:
	@sh .ci/system-package rg ripgrep || true
