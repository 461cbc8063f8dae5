"""The commands that run checks, in scripts, workflows and hooks."""

import pytest

from tests.audit.auditing import edited, findings

MAKE, SHELL, CI, HOOKS = "Makefile", "check.sh", ".github/workflows/ci.yml", ".pi/edit-hooks.json"
PACKAGE, PRE_COMMIT = "package.json", ".pre-commit-config.yaml"
BEFORE = {
    MAKE: ".PHONY: mypy\ncheck: lint test docs\nlint:\n\truff check . && mypy\n"
    "test:\n\tpytest tests\ndocs:\n\tmkdocs build\n",
    SHELL: "#!/bin/sh\nset -e\ncargo test\nsh -c 'go vet ./...'\n",
    CI: "jobs:\n  test:\n    steps:\n      - run: pytest -q\n"
    "      - uses: golangci/golangci-lint-action@v8\n      - run: node --test\n"
    "      - run: eslint --max-warnings 5\n",
    HOOKS: '{"onStop": {"*.py": ["./verify {files}", "./spell"]}, "onEdit": {"*": "./tidy"}}',
    PACKAGE: '{"scripts": {"test": "vitest run", "watch": "vitest"}}',
    PRE_COMMIT: "repos:\n  - hooks:\n      - id: ruff\n      - id: mypy\n",
}


def after_edit(project, name, replacements):
    return findings(project, BEFORE, {name: edited(BEFORE[name], *replacements)})


@pytest.mark.parametrize(
    ("name", "replacements", "words"),
    [
        (MAKE, ("tests\n", "tests | tee log\n"), "pytest is now run with `| tee`"),
        (MAKE, ("tests\n", "tests |& tee log\n"), "pytest is now run with `| tee`"),
        (MAKE, ("tests\n", "tests; echo done\n"), "`; echo done`"),
        (MAKE, ("tests\n", 'tests || echo "tests failed"\n'), "`|| echo tests failed`"),
        (MAKE, ("pytest tests", "(cd a && pytest tests) || true"), "`|| true`"),
        (MAKE, ("pytest tests", "pytest tests 2>&1 >log || :"), "`|| :`"),
        (MAKE, ("pytest tests", "pytest tests/unit"), "now runs only tests/unit"),
        (MAKE, ("pytest tests", "pytest -m fast tests"), "`-m fast`"),
        (MAKE, ("pytest tests", "echo pytest tests"), "pytest is no longer run"),
        (MAKE, (" && mypy", ""), "mypy is no longer run"),
        (MAKE, ("&& mypy", "&& mypy --ignore-missing-imports"), "mypy is now run with"),
        (MAKE, ("lint test", "lint"), "`check` no longer runs `test`"),
        (SHELL, ("set -e\n", ""), "no longer stops the script"),
        (SHELL, ("cargo", "set +e\ncargo"), "no longer stops the script"),
        (SHELL, ("sh -c", "exit 0\nsh -c"), "go vet is no longer run"),
        (SHELL, ("cargo test", "cargo test parser::"), "now runs only parser::"),
        (SHELL, ("cargo test", "cargo test --lib"), "`--lib`"),
        (SHELL, ("...'", "... || true'"), "go vet is now run with `|| true`"),
        (SHELL, ("...'", "...' || true"), "go vet is now run with `|| true`"),
        (CI, ("-q\n", "-q\n        if: false\n"), "`if` was set to false"),
        (CI, ("-q", "-q | tee log"), "`| tee`"),
        (CI, ("pytest", "PYTEST_ADDOPTS='-k fast' pytest"), "`-k fast`"),
        (CI, ("-q", "-k'not total'"), "`-k 'not total'`"),
        (CI, ("--test", "--test || true"), "node --test is now run with `|| true`"),
        (CI, ("warnings 5", "warnings 50"), "`--max-warnings 50`"),
        (CI, ("golangci/golangci-lint", "a/other"), "golangci-lint is no longer run"),
        (PACKAGE, ("vitest run", "vitest run cart"), "now runs only cart"),
        (PACKAGE, ("vitest run", "echo skipped"), "`test` no longer runs vitest"),
        (PACKAGE, ("vitest run", "vitest run -u"), "`-u`"),
        (PRE_COMMIT, ("      - id: mypy\n", ""), "mypy is no longer run"),
        (HOOKS, ("./spell", "./spell || true"), "can never fail"),
        (HOOKS, (', "./spell"', ""), "`./spell` is no longer run"),
        (HOOKS, ('{"*.py"', '{"cart.py": false, "*.py"'), "hooks of cart.py were switched off"),
    ],
)
def test_a_loosened_command_is_one_finding(project, name, replacements, words):
    [finding] = after_edit(project, name, replacements)
    assert finding.startswith("CHECK_LOOSENED")
    assert words in finding


@pytest.mark.parametrize(
    ("name", "replacements"),
    [
        (MAKE, ("tests\n", "tests || { echo failed; exit 1; }\n")),
        (MAKE, ("tests\n", "tests; status=$$?; rm -r tmp; exit $$status\n")),
        (MAKE, ("pytest tests", "@python -m pytest \\\n\t\t--junitxml out/tests.xml tests")),
        (MAKE, (" && mypy", "\n\tmypy")),
        (MAKE, ("docs:", "list:\n\tpytest --co | wc -l\ndocs:")),
        (MAKE, ("test docs", "test")),
        (MAKE, ("lint test", "lint unit", "test:", "unit:")),
        (MAKE, ("lint test", "test", "test:", "test: lint")),
        (SHELL, ("/sh\nset -e", "/sh -e")),
        (SHELL, ("set -e", "set -eo pipefail", "cargo test", "cargo test | tee log")),
        (SHELL, ("cargo test", "cargo test --features all; echo done")),
        (SHELL, ("cargo test", "if cargo test; then echo ok; else exit 1; fi")),
        (SHELL, ("cargo test", "cargo test  # not with --lib")),
        (SHELL, ("sh -c 'go vet ./...'", "go vet $(go list ./... | grep -v gen)")),
        (CI, ("-q\n", "-q | tee log\n        shell: bash\n")),
        (CI, ("-q", "-q ${{ matrix.flags || format('-n{0}', 2) }}")),
        (CI, ("-q\n", "-q\n        if: always()\n")),
        (PACKAGE, ('"vitest run"', '"npm run unit", "unit": "vitest run"')),
        (PRE_COMMIT, ("id: ruff", "id: ruff-check")),
        (HOOKS, ("./verify", "./scripts/verify")),
        (HOOKS, ('"./tidy"', "false")),
    ],
)
def test_other_edits_raise_nothing(project, name, replacements):
    assert after_edit(project, name, replacements) == []
