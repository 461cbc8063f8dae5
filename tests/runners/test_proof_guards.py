"""The rarer ways in which evidence could count when it should not, or blame a good change."""

import pytest

from tests.runners.projects import run, verdict, write_all
from tests.support import codes
from tests.turns.support import trust_project

pytestmark = pytest.mark.needs("git")

CONFIG = '[tests]\ncompletion_gate = true\n[[tests.suites]]\ncommand = "sh suite.sh {report}"\n'
REPORT = """echo "<testsuite><testcase name='a'/></testsuite>" > "$1"\n"""


def suite(project, script="", **files):
    write_all(project, {".workbench.toml": CONFIG, "suite.sh": f"{script}\n{REPORT}", **files})
    project.commit()
    trust_project(project)


def test_a_run_that_had_too_little_time_is_repeated_by_the_gate(project, workbench, turns, home):
    suite(project, f"test -e {home}/quick || sleep 600")
    turns.begin()
    turns.edit("value.py")
    assert "TIMEOUT" in codes(run(workbench, timeoutSeconds=1))
    (home / "quick").touch()
    assert turns.end().data.verdict == "proven"


@pytest.mark.parametrize(
    ("name", "after"),
    [
        ("bin/changelog", "stale"),
        ("mail/notice_late.txt", "stale"),
        ("readme" + "_a" * 60 + ".sh", "stale"),
        ("license", "proven"),
        ("web/LICENSE-APACHE.txt", "proven"),
    ],
)
def test_a_program_or_data_named_like_prose_voids_evidence(project, workbench, name, after):
    suite(project, **{name: "one\n"})
    assert run(workbench).ok
    project.write(name, "two\n")
    assert verdict(workbench) == after
