"""`check` for a pull request: its two formats, commit trailers, and the manual's job."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.installing import CHECKOUT
from tests.runners.projects import edit, with_pytest, write_all
from tests.support import Project
from tests.turns.support import use_hooks
from tests.turns.test_check import SHOP, TEST
from workbench.frontends.cli.pull_request import Publication
from workbench.journal.records import AuditFinding, ChangeEvidence, CheckReport

pytestmark = pytest.mark.needs("git")

ACCEPT = "Explain\n\nWorkbench-Accept: TEST_REMOVED {}: it moved\n  to billing"


@pytest.fixture
def branch(project):
    write_all(project, SHOP)
    with_pytest(project)
    project.commit()
    project.cli("trust")
    project.git("switch", "-qc", "work")
    edit(project, "test_cart.py", TEST.format("b"), "")
    project.commit()


def accept(project, name):
    project.git("commit", "-q", "--allow-empty", "-m", ACCEPT.format(name))


@pytest.mark.parametrize(("name", "code"), [("test_b", 0), ("test_cart.py", 0), ("test_a", 1)])
def test_a_trailer_accepts_the_finding_that_it_names(branch, project, name, code):
    accept(project, name)
    project.git("config", "grep.patternType", "fixed")
    summary = project.cli("check", "--base", "main", "--format", "markdown")
    assert (summary.returncode, "test_b was removed" in summary.stdout) == (code, True)
    assert ("it moved to billing" in summary.stdout) == (code == 0)
    assert project.cli("audit", "--base", "main").returncode == code


def test_a_trailer_of_the_turn_is_a_finding_and_an_older_one_is_not(branch, project, turns):
    accept(project, "test_b")
    turns.call("turn_begin")
    project.git("commit", "-q", "--allow-empty", "--amend", "--no-edit")
    assert turns.end().data.findings == []
    turns.call("turn_begin")
    accept(project, "test_a")
    assert [each.code for each in turns.end().data.findings] == ["CHECK_LOOSENED"]


def test_the_manuals_job_runs_in_a_fresh_shallow_clone(branch, project, tmp_path):
    edit(project, "cart.py", "sum(prices)", "sum(map(abs, prices))")
    project.write("test_new.py", "import cart\ndef test_sign(): assert cart.total([-1]) == 1\n")
    project.commit()
    clone = tmp_path.resolve() / "clone"
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), str(clone))
    with_pytest(Project(clone))
    job = (CHECKOUT / "docs/pull-requests.md").read_text()
    steps = re.findall(r"run: ((?:git|workbench) .*)", job)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    summary = tmp_path / "summary"
    own = {"BASE": "main", "GITHUB_STEP_SUMMARY": str(summary), "WORKBENCH_HOME": f"{clone}-state"}
    env = os.environ | own | {"PATH": path}
    runs = [subprocess.run(s, shell=True, cwd=clone, env=env, capture_output=True) for s in steps]
    assert [each.returncode for each in runs] == [0, 1, 1]
    assert runs[1].stdout.startswith(b"::error file=test_cart.py,line=4,title=TEST_REMOVED::")
    text = summary.read_text()
    assert "without the change\n\n- `test_sign`" in text
    assert ("2 passed" in text, str(tmp_path) in text) == (True, False)


def published(*findings):
    report = CheckReport("findings", [], [], ChangeEvidence(), list(findings), [])
    return Publication(report, [], Path("/srv/shop"))


def test_the_projects_text_stays_text_and_other_paths_stay_private():
    words = f"`` <img> @all 5%\r\n::error::x {Path(__file__)} ../up/key /api/users /srv/shop/b.py"
    page = published(AuditFinding("TEST_REMOVED", "", "/srv/shop/a,b:c.py", 3, words))
    assert list(page.annotations()) == [
        "::error file=a%2Cb%3Ac.py,line=3,title=TEST_REMOVED::"
        "`` <img> @all 5%25%0A::error::x … … /api/users b.py"
    ]
    assert "in `a,b:c.py:3`: ``` `` <img> @all 5% ```\n" in page.markdown()


def test_long_lists_fold_and_are_cut():
    text = published(*[AuditFinding("TEST_REMOVED", "", "", 1, "x" * 900)] * 5000).markdown()
    assert (len(text) < 9000, "<summary>4,995 more" in text, "And 4,992 more." in text) == (
        True,
    ) * 3


def test_an_excused_hook_lends_its_output_to_no_other(project):
    use_hooks(project, {"onStop": {"*.md": ["! grep -Hn old {files}", "echo mine; false"]}})
    project.write("a.md", "old\n")
    project.commit()
    project.write("a.md", "old\nnew\n")
    lines = project.cli("check", "--format", "github").stdout.splitlines()
    errors = [line for line in lines if line.startswith("::error")]
    assert errors == ["::error title=HOOK_FAILED::onStop failed (exit 1): echo mine; false%0Amine"]
