"""The rarer ways in which a check could pass a change that it should not, or fail a good one."""

import pytest

from tests.runners.projects import write_all
from tests.support import Project
from tests.turns.support import trust_project

pytestmark = pytest.mark.needs("git")

SUITE = '[[tests.suites]]\ncommand = "sh suite.sh {report}"\n'
SCRIPT = """grep -q good lib/value.txt || exit 1
echo "<testsuite><testcase name='a'/></testsuite>" > "$1"
"""


def check(workbench, **arguments):
    return workbench.call("check", {"execute": True, **arguments})


@pytest.mark.parametrize("how", ["edited", "moved", "moved on a branch"])
def test_a_break_in_a_submodule_fails_the_check(project, workbench, how):
    inner = Project(project.root / "lib")
    inner.write("value.txt", "good\n")
    inner.commit()
    modules = '[submodule "lib"]\npath = lib\nurl = ./lib\n'
    write_all(project, {".gitmodules": modules, ".workbench.toml": SUITE, "suite.sh": SCRIPT})
    project.commit()
    project.git("switch", "-qc", "work")
    trust_project(project)
    assert workbench.call("test", {"execute": True}).ok
    assert check(workbench).data.files == []

    inner.write("value.txt", "bad\n")
    if how != "edited":
        inner.commit()
    if how == "moved on a branch":
        project.commit()
    assert check(workbench, base="main" if "branch" in how else None).data.verdict == "failed"
