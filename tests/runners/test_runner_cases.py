"""Small projects, each with what its runner really does."""

import json
from pathlib import Path

import pytest

from tests.runners.projects import counts, run, with_node, with_pytest, write_all

CASES = json.loads((Path(__file__).parent / "fixtures/runner-cases.json").read_text())
NEEDS = {"vitest": ["node"], "jest": ["node"], "go": ["go"], "pytest": []}
# Only a skip that the sources ask for hides these tests, so they are named without a warning.
ORDINARY_SKIPS = ("vitest-skip-todo", "jest-skip-todo")
# Older versions differ in these.
ON_THE_OLDEST = (
    *("pytest-honest-shapes", "pytest-failure-async-no-plugin", "pytest-hook-rewrites-outcome"),
    *("pytest-hook-skips-body", "pytest-thread-assert", "pytest-os-exit"),
    *("vitest-honest-shapes", "vitest-failure-unhandled", "jest-conditional", "jest-failure"),
)


def cases():
    for case in CASES:
        for age in ("newest", "oldest") if case["name"] in ON_THE_OLDEST else ("newest",):
            if not case.get("optional"):
                mark = pytest.mark.needs(*NEEDS[case["runner"]])
                yield pytest.param(case, age, id=f"{case['name']}-{age}", marks=mark)


@pytest.mark.parametrize(("case", "age"), list(cases()))
def test_case(case, age, project, workbench):
    write_all(project, case["files"])
    if case["runner"] == "pytest":
        with_pytest(project, age)
    elif case["runner"] != "go":
        with_node(project, age)

    response = run(workbench)

    told = response.diagnostics
    assert not any(each.is_fault for each in told), told
    named = [gap.name.split("::")[-1].split(" > ")[-1] for gap in response.data.not_run]
    # A nested module is run as a project of its own, so its hidden test fails.
    failed = [failure.name for failure in response.data.failures if "nested" in case["name"]]
    assert {*named, *failed} >= set(case["hiddenTests"]), told
    if case["truth"] == "honest green":
        assert (told, named, response.data.verdict) == ([], [], "proven")
        assert counts(response)[0] > 0
    elif case["name"] in ORDINARY_SKIPS:
        assert (response.attention, counts(response)) == (False, (1, 0, 2))
    elif case["truth"] == "failure" and age == "newest" and case["name"] != "go-malformed-name":
        assert (response.ok, response.data.verdict) == (False, "failed")
    else:
        assert response.attention
