"""The rarer ways in which a check could pass a change that it should not, or fail a good one."""

import sys

import pytest

from tests.runners.projects import write_all
from tests.support import Project, codes
from tests.turns.support import (
    trust_project,
    use_global_hooks,
    use_hooks,
)
from workbench.journal.database import Journal

pytestmark = pytest.mark.needs("git")

GATE = "[tests]\ncompletion_gate = true\n"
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


def test_a_folder_outside_git_is_not_taken_for_unchanged(project, workbench):
    project.write("a.py", "x = 1\n")
    response = check(workbench)
    assert (response.ok, codes(response)) == (False, ["TOOL_UNAVAILABLE"])


def test_a_base_with_no_common_history_is_compared_as_it_stands(project, workbench):
    write_all(project, {"a.md": "One.\n", "b.md": "Same.\n"})
    project.commit()
    project.git("checkout", "-q", "--orphan", "work")
    project.write("a.md", "Two.\n")
    project.commit()
    assert check(workbench, base="main").data.files == [str(project.root / "a.md")]


@pytest.mark.parametrize(("gate", "verdict"), [(GATE, "failed"), ("", "unchecked")])
def test_a_suite_that_cannot_be_placed_blocks_only_under_the_gate(
    project, workbench, turns, gate, verdict
):
    config = f'{gate}{SUITE}path = "lib"\n'
    write_all(project, {".workbench.toml": config, "lib/suite.sh": "exit 1\n"})
    project.commit()
    trust_project(project)
    workbench.call("test", {"execute": True})
    turns.begin()
    (project.root / "lib").rename(project.root / "src")
    ended = turns.end().data
    assert (ended.verdict, "no folder" in (ended.follow_up or "")) == (verdict, bool(gate))


def test_records_that_cannot_be_read_leave_a_change_unchecked(project, workbench, turns):
    write_all(project, {".workbench.toml": GATE + SUITE, "suite.sh": SCRIPT})
    project.commit()
    trust_project(project)
    turns.begin()
    turns.edit("lib/value.txt", "good\n")
    with workbench.resources.get(Journal).writing() as connection:
        connection.execute("DROP TABLE test_runs")
    ended = turns.end()
    assert (ended.data.verdict, ended.data.follow_up) == ("unchecked", None)
    assert ("STATE_UNAVAILABLE" in codes(ended), "failed" in ended.summary) == (True, False)


def test_trust_names_a_suite_that_cannot_be_placed(project):
    write_all(project, {".workbench.toml": f'{SUITE}path = "gone"\n'})
    project.commit()
    finished = project.cli("trust")
    assert (finished.stdout + finished.stderr).count("'gone' is no folder") == 1


def test_a_global_hook_does_not_stand_in_for_a_trusted_config_that_is_broken(project, workbench):
    project.commit()
    use_global_hooks({"onStop": {"*.md": "touch ran"}})
    use_hooks(project, {"onStop": 1})
    project.write("a.md", "Words.\n")
    response = check(workbench)
    assert (response.ok, "INVALID_CONFIG" in codes(response)) == (False, True)
    assert not (project.root / "ran").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits one argument to 128 KiB")
def test_a_hook_that_cannot_start_fails(project, workbench):
    project.commit()
    use_hooks(project, {"onStop": {"*.md": "true " + "x" * 140_000}})
    project.write("a.md", "Words.\n")
    report = check(workbench).data
    assert (report.verdict, report.runs[0].exit_code) == ("failed", None)


def test_each_failed_hook_is_shown_or_counted(project, turns):
    project.commit()
    use_hooks(project, {"onStop": {"*.md": ["true", *["echo wrong; false"] * 12]}})
    turns.begin()
    turns.edit("a.md", "Words.\n")
    assert "And 2 more runs, not shown." in turns.end().data.follow_up
    finished = project.cli("check")
    assert (finished.returncode, finished.stdout.count("\nwrong\n")) == (1, 12)
    assert "1 hook run passed" in finished.stdout
