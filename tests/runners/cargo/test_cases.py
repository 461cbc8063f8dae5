"""Workspaces whose true outcome is known from real runs, each in its truth.json."""

import pytest

from tests.runners.cargo.crates import FIXTURES, copy_case

pytestmark = pytest.mark.needs("cargo", "rustup")

CASES = sorted(truth.parent.name for truth in FIXTURES.glob("*/truth.json"))
# Where our run differs from a bare one: it goes on after a failure, or covers less.
EXECUTED = {"fail_fast": 2, "doctests_dropped": 1, "feature_unification": 0}


def test_every_case_is_present():
    assert len(CASES) == 35


@pytest.mark.parametrize("name", CASES)
def test_case(name, project, workbench):
    truth = copy_case(name, project)
    expected = truth["expected"]
    lockfile = (project.root / "Cargo.lock").read_bytes()

    response = workbench.call(expected["tool"], expected["args"])

    found = [(each.code, each.severity) for each in response.diagnostics]
    if expected["code"]:
        assert (expected["code"], expected["severity"]) in found, response.diagnostics
        assert response.ok == (expected["severity"] != "error"), response.diagnostics
        assert response.attention == (expected["severity"] != "info"), response.diagnostics
    else:
        assert not response.attention, response.diagnostics
    if expected["tool"] in ("rust_test", "rust_validation_bundle"):
        scope = "bare" if expected["args"].get("workspace") is False else "workspace"
        executed = EXECUTED.get(name, truth[f"{scope}_tests_executed"])
        assert response.data.passed + response.data.failed == executed
    if name.startswith("ok_"):
        assert not workbench.call("rust_completion_evidence", {}).attention
        assert not workbench.call(
            "rust_project_inspect", {"scanUnusedDependencies": True}
        ).diagnostics
    assert (project.root / "Cargo.lock").read_bytes() == lockfile
