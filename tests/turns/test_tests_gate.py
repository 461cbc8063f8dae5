"""`tests.completion_gate`, with the real pytest."""

import venv

import pytest

from tests.runners.projects import run, verdict, with_pytest, write_all
from tests.support import codes
from tests.turns.support import trust_project, use_settings

GATE = "[tests]\ncompletion_gate = true\n[hooks]\naudit = 'off'\n"
ADD = "def add(a, b):\n    return a + b\n"
TESTS = (
    "from calc import add\n\ndef test_add():\n    assert add(1, 2) == 3\n\ndef "
    "test_other():\n    assert {}\n"
)


@pytest.fixture
def calc(project):
    write_all(
        project,
        {"calc.py": ADD, "test_calc.py": TESTS.format(True), ".gitignore": ".venv\n__pycache__\n"},
    )
    project.write(".workbench.toml", GATE)
    project.commit()


def test_the_gate_runs_the_tests_and_sends_the_agent_back_until_they_pass(
    calc, project, turns, workbench
):
    with_pytest(project)
    trust_project(project)
    turns.edit("notes.md")
    assert (turns.end().diagnostics, verdict(workbench)) == ([], "not run")
    turns.edit("calc.py", ADD.replace("+", "-"))
    follow_up = turns.end().data.follow_up
    assert "test_calc.py:4" in follow_up
    assert "assert -1 == 3" in follow_up
    turns.edit("calc.py", ADD.replace("a + b", "b + a"))
    response = turns.end()
    assert (response.diagnostics, response.data.follow_up) == ([], None)
    assert workbench.call("evidence", {}).data.basis == "affected"


def test_an_older_failure_is_told_and_a_new_one_blocks(calc, project, turns, workbench):
    with_pytest(project)
    project.write("test_calc.py", TESTS.format(False))
    project.commit()
    trust_project(project)
    run(workbench)
    turns.call("turn_begin")
    turns.edit("calc.py", ADD.replace("+", "-"))
    follow_up = turns.end().data.follow_up
    assert "test_add failed" in follow_up
    assert "test_other failed" not in follow_up
    turns.edit("calc.py", ADD.replace("a + b", "b + a"))
    response = turns.end()
    assert (codes(response), response.data.follow_up) == (["OLDER_FAILURE"], None)


def test_a_failure_that_was_undone_before_the_turn_excuses_nothing(calc, project, turns, workbench):
    with_pytest(project)
    trust_project(project)
    for text in (ADD, ADD.replace("+", "-")):
        project.write("calc.py", text)
        run(workbench)
    project.write("calc.py", ADD)
    turns.call("turn_begin")
    turns.edit("calc.py", ADD.replace("+", "*"))
    assert "test_add failed" in turns.end().data.follow_up


def test_a_missing_runner_is_told_and_does_not_block(calc, project, turns):
    venv.create(project.root / ".venv", symlinks=True)
    trust_project(project)
    turns.edit("calc.py", ADD + "\n")
    response = turns.end()
    assert (codes(response), response.data.follow_up) == (["PROJECT_NOT_RUN"], None)
    assert "pip install pytest" in response.diagnostics[0].message
    turns.begin()
    turns.edit("notes.md")
    assert codes(turns.end()) == ["PROJECT_NOT_RUN"]


@pytest.mark.parametrize("is_the_users", [False, True])
def test_the_gate_runs_nothing_in_a_project_that_is_not_trusted(calc, project, turns, is_the_users):
    with_pytest(project)
    use_settings(GATE if is_the_users else "")
    turns.edit("conftest.py", "open('ran', 'w').close()\n")
    response = turns.end()
    assert ("NO_EVIDENCE" if is_the_users else "UNTRUSTED") in codes(response)
    assert (response.data.follow_up is not None) == is_the_users
    assert not (project.root / "ran").exists()
