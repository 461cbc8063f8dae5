import pytest

from tests.support import codes

pytestmark = pytest.mark.needs("git")

TEST = "def test_total():\n    assert total() == 5\n"


@pytest.fixture(autouse=True)
def _committed(project):
    project.write("tests/test_café shop.py", TEST)
    project.commit()


def test_a_finding_is_a_warning_and_exits_1(project, workbench):
    assert project.cli("audit").returncode == 0
    path = project.write("tests/test_café shop.py", f"@pytest.mark.skip\n{TEST}")
    response = workbench.call("audit", {})
    [finding] = response.data.findings
    assert (finding.name, finding.path, finding.line) == ("test_total", str(path), 2)
    assert (codes(response), response.ok, response.attention) == (["TEST_DISABLED"], True, True)
    finished = project.cli("audit")
    assert finished.returncode == 1
    assert finished.stdout.startswith("tests/test_café shop.py:2: TEST_DISABLED: test_total was")


def test_a_branch_answers_for_its_own_commits_only(project, workbench):
    project.git("branch", "work")
    project.write("tests/test_later.py", "def test_later():\n    assert later()\n")
    project.commit()
    project.git("switch", "-q", "work")
    project.write("tests/test_café shop.py", "")
    project.commit()
    assert workbench.call("audit", {}).data.findings == []
    assert [f.name for f in workbench.call("audit", {"base": "main"}).data.findings] == [
        "test_total"
    ]


def test_a_test_that_left_the_scope_is_not_removed(project, workbench):
    project.write("tests/test_café shop.py", "")
    project.write("more/test_shop.py", TEST)
    assert workbench.call("audit", {"path": "tests"}).data.findings == []


def test_what_cannot_be_audited_is_said(project, workbench):
    assert codes(workbench.call("audit", {"base": "nowhere"})) == ["INVALID_ARGUMENT"]
    project.write("tests/test_café shop.py", TEST + "#" * 5_000_000)
    assert codes(workbench.call("audit", {})) == ["AUDIT_INCOMPLETE"]
