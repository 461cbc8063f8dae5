"""A project's own command runs whole and unchanged, once, and only as `trust` showed it."""

import signal
import subprocess
import threading

import pytest

from tests.runners.cargo.crates import only
from tests.runners.projects import counts, edit, evidence, run, verdict, with_pytest, write_all
from tests.support import WORKBENCH, codes, wait_until
from tests.turns.support import trust_project
from workbench.service.workbench import Call

pytestmark = pytest.mark.needs("git", "make")

GATE = "[tests]\ncompletion_gate = true\n[hooks]\naudit = 'off'\n"
CALC = {
    ".gitignore": ".venv\n__pycache__\n*.log\n",
    ".workbench.toml": GATE,
    "calc.py": "def add(a, b):\n    return a + b\n\n\ndef one():\n    return 1\n",
    "test_calc.py": "from calc import add, one\n\n\ndef test_add():\n    assert add(1, 2) == 3\n"
    "\n\ndef test_one():\n    assert one() == 1\n",
}


def make(project, *recipe, head=".PHONY: test\n"):
    project.write("Makefile", head + "test:\n" + "".join(f"\t{line}\n" for line in recipe))


def starts(project):
    return len((project.root / "starts.log").read_text().split())


@pytest.fixture
def calc(project):
    write_all(project, CALC)
    with_pytest(project)


def test_exports_and_steps_hold_and_a_phony_target_is_narrowed(calc, project, workbench):
    head = "# Tests.\nexport MODE = test\n.PHONY: test\n"
    make(project, "echo x >> starts.log", "(pytest -q -- test_calc.py test_env.py) 2>&1", head=head)
    test = "import os\ndef test_env():\n    assert os.environ['MODE'] == 'test'\n"
    project.write(
        "test_env.py", test + "    assert 'orkbench' not in os.getenv('PYTHONPATH', '')\n"
    )
    response = run(workbench)
    assert (counts(response), response.data.projects[0].command) == ((3, 0, 0), "make test")
    edit(project, "calc.py", "a + b", "b + a")
    response = run(workbench, affected=True)
    assert (counts(response), response.data.verdict, starts(project)) == ((1, 0, 0), "proven", 2)
    assert counts(run(workbench, filter="one")) == (1, 0, 0)
    assert counts(run(workbench, path="test_env.py")) == (1, 0, 0)


def test_a_stamp_file_never_gets_a_narrowed_run(calc, project, workbench):
    project.write("Makefile", ".PHONY: test\ntest: ok.log\nok.log: calc.py\n\tpytest\n\ttouch $@\n")
    run(workbench)
    edit(project, "calc.py", "a + b", "b + a")
    response = run(workbench, affected=True)
    assert counts(response) == (2, 0, 0)
    assert "ok.log is not phony" in only(response, "RUN_WIDENED").message


def test_a_step_that_needs_every_test_has_them_all_run(calc, project, workbench):
    make(project, "pytest -q > out.log", "grep '2 passed' out.log")
    run(workbench)
    edit(project, "calc.py", "a + b", "b + a")
    response = run(workbench, affected=True)
    assert (counts(response), response.data.verdict) == ((2, 0, 0), "proven")


@pytest.mark.parametrize("age", ["newest", "oldest"])
def test_a_default_for_pythonpath_and_the_projects_own_setting_hold(project, workbench, age):
    files = {"src/a.py": "", "lib/b.py": "", "t/test_a.py": "import a, b\ndef test_a(): pass\n"}
    write_all(project, files | {"pytest.ini": "[pytest]\npythonpath = lib\n"})
    with_pytest(project, age)
    make(project, "pytest -q t", head="export PYTHONPATH ?= src\n")
    assert run(workbench).data.verdict == "proven"


def test_a_command_that_our_hooks_break_runs_unwatched(calc, project, workbench):
    make(project, "echo x >> starts.log", "! env | grep -q WORKBENCH_WATCH", "pytest")
    assert (run(workbench).data.verdict, starts(project)) == ("unobserved", 3)
    assert (run(workbench).data.verdict, starts(project)) == ("unobserved", 4)


def test_a_reported_failure_beats_exit_0_and_a_linter_is_no_test(calc, project, workbench):
    make(project, "pytest || true", "! grep TODO calc.py")
    project.cli("trust")
    edit(project, "calc.py", "a + b", "a - b")
    assert "TESTS_FAILED" in codes(run(workbench))
    edit(project, "calc.py", "a - b", "a + b  # TODO")
    response = run(workbench)
    assert (codes(response), counts(response)) == (["RUNNER_FAILED"], (2, 0, 0))
    assert "`make test` exited with 2 although no test failed" in response.diagnostics[0].message


@pytest.mark.needs("go")
def test_a_command_that_starts_several_runners_runs_once(project, workbench):
    go_test = 'package m\nimport "testing"\nfunc TestIt(t *testing.T) {}\n'
    files = {"api/pytest.ini": "", "api/test_a.py": "def test_a(): pass\n"}
    write_all(project, files | {"cli/go.mod": "module m\ngo 1.19\n", "cli/a_test.go": go_test})
    project.write("cli/e2e/a_test.go", go_test.replace("{}", "{ t.Fail() }"))
    with_pytest(project, folder="api")
    make(project, "echo x >> starts.log", "cd api && pytest", "go -C cli test . > go.log")
    response = run(workbench)
    rows = [(each.runner, each.command, each.passed) for each in response.data.projects]
    assert rows == [("pytest", "make test", 1), ("go", "make test", 1)]
    assert (starts(project), verdict(workbench)) == (1, "proven")
    assert (project.root / "go.log").read_text().startswith("ok  \tm\t")

    project.write("api/test_a.py", "def test_a(): assert 0\n")
    project.write("cli/a_test.go", go_test + "\n")
    response = run(workbench, affected=True)
    assert ([f.name for f in response.data.failures], starts(project)) == (["test_a"], 2)
    assert "failed in another project" in only(response, "PROJECT_NOT_RUN").message


def test_one_start_of_pytest_covers_a_workspaces_members(project, workbench):
    for name in ("a", "b"):
        write_all(
            project, {f"{name}/pyproject.toml": "", f"{name}/test_{name}.py": "def test(): 1"}
        )
    with_pytest(project)
    make(project, "echo x >> starts.log", "pytest")
    response = run(workbench)
    assert (counts(response), starts(project), verdict(workbench)) == ((2, 0, 0), 1, "proven")


def test_the_bare_runner_never_stands_in(calc, project, workbench, monkeypatch):
    project.write("test_trap.py", "open('starts.log', 'w')\ndef test_a(): pass\n")
    project.write("pyproject.toml", '[tool.rye.scripts]\ntest = ["pytest", "-q"]\n')
    assert "rye is not on PATH" in only(run(workbench), "TOOL_UNAVAILABLE").message
    make(project, "echo pytest in a container")
    assert run(workbench).data.verdict == "unobserved"
    assert not (project.root / "starts.log").exists()


def test_an_exit_code_gates_where_it_always_did(project, workbench, turns):
    write_all(project, {".workbench.toml": GATE, "add.sh": "echo $(($1 + $2))\n"})
    make(project, 'test "$$(sh add.sh 2 3)" = 5')
    project.cli("trust")
    response = run(workbench)
    assert (response.ok, codes(response)) == (True, ["TESTS_NOT_OBSERVED"])
    assert (evidence(workbench).ok, verdict(workbench)) == (True, "unobserved")
    turns.call("turn_begin")
    turns.edit("add.sh", "echo $(($1 - $2))\n")
    assert "no test was reported as failed" in turns.end().data.follow_up
    turns.edit("add.sh", "echo $(($2 + $1))\n")
    response = turns.end()
    assert (codes(response), response.data.follow_up) == (["TESTS_NOT_OBSERVED"], None)


def test_a_project_that_stops_reporting_is_sent_back(calc, project, workbench, turns):
    make(project, "pytest")
    project.cli("trust")
    run(workbench)
    turns.call("turn_begin")
    turns.edit("Makefile", "test:\n\ttrue\n")
    assert "TESTS_NOT_OBSERVED" in turns.end().data.follow_up


def test_a_new_makefile_does_not_replace_what_was_trusted(calc, project, turns):
    assert "Tests in .: .venv/bin/python -m pytest" in project.cli("trust").stdout
    turns.edit("Makefile", "test:\n\techo x >> starts.log\n")
    turns.edit("calc.py", CALC["calc.py"].replace("+", "-"))
    assert "test_add failed" in turns.end().data.follow_up
    assert not (project.root / "starts.log").exists()
    assert "make test (changed)\n  test:" in project.cli("trust").stdout


def test_a_trusted_task_that_was_deleted_is_not_replaced(calc, project, workbench):
    make(project, "pytest")
    project.cli("trust")
    (project.root / "Makefile").unlink()
    assert "is gone" in only(run(workbench), "RUNNER_FAILED").message


def test_the_gate_starts_no_task_that_was_not_shown(calc, project, turns):
    make(project, "echo x >> starts.log")
    trust_project(project)
    turns.edit("calc.py", CALC["calc.py"] + "\n")
    assert "workbench trust" in only(turns.end(), "PROJECT_NOT_RUN").message
    assert not (project.root / "starts.log").exists()


def test_a_suite_without_a_report_is_watched(calc, project, workbench):
    project.write("check.sh", "pytest -q\n")
    project.write(".workbench.toml", '[[tests.suites]]\ncommand = "sh check.sh"\n')
    project.cli("trust")
    assert counts(run(workbench)) == (2, 0, 0)
    assert "check.sh" in only(run(workbench, filter="add"), "RUN_WIDENED").message


def test_a_suite_that_shrinks_is_no_proof_until_that_is_committed(calc, project, workbench):
    project.write("test_more.py", "def test_more(): pass\n")
    make(project, "pytest")
    project.commit()
    run(workbench)
    make(project, "pytest test_more.py")
    assert "2 tests that ran before" in only(run(workbench), "SUITE_SHRANK").message
    assert verdict(workbench) == "failed"
    project.commit()
    assert (run(workbench).attention, verdict(workbench)) == (True, "proven")


def test_a_rewritten_snapshot_and_a_replaced_test_are_no_proof(calc, project, workbench):
    source = "import calc\ndef test_a(): open('a.golden', 'w').write(str(calc.one()))\n"
    source += "def hide(test):\n    return lambda: None\n@hide\ndef test_b(): assert 0\n"
    write_all(project, {"test_more.py": source, "a.golden": "2"})
    response = run(workbench)
    assert "a.golden" in only(response, "SNAPSHOT_WRITTEN").message
    assert [(gap.name, gap.reason) for gap in response.data.not_run] == [("test_b", "not-started")]


SHARED = """
import os, time
def test_alone():
    open("starts.log", "a").write("x ")
    while not os.path.exists("go.log"):
        time.sleep(0.05)
"""


def test_a_second_run_waits_and_uses_the_evidence(calc, project, workbench):
    project.write("test_alone.py", SHARED)
    first = subprocess.Popen([*WORKBENCH, "test"], cwd=project.root, stderr=subprocess.DEVNULL)
    wait_until((project.root / "starts.log").exists)
    call = Call(progress=lambda said: "Waiting" in said.message and project.write("go.log", ""))
    release = threading.Timer(60, project.write, ("go.log", ""))
    release.start()
    response = workbench.call("test", {"execute": True, "affected": True}, call)
    release.cancel()
    assert (first.wait(), response.data.verdict, starts(project)) == (0, "proven", 1)


FIXTURE = """
import pathlib, time, pytest
@pytest.fixture
def server():
    pathlib.Path("up.log").touch()
    yield
    pathlib.Path("up.log").unlink()
def test_slow(server):
    time.sleep(600)
"""


def test_ending_a_run_lets_its_fixtures_clean_up(calc, project):
    project.write("test_slow.py", FIXTURE)
    make(project, "pytest")
    process = subprocess.Popen([*WORKBENCH, "test"], cwd=project.root)
    wait_until((project.root / "up.log").exists)
    process.send_signal(signal.SIGTERM)
    process.wait()
    assert not (project.root / "up.log").exists()


def test_a_test_that_hangs_is_ended_and_not_waited_for_again(
    calc, project, workbench, turns, monkeypatch
):
    make(project, "echo x >> starts.log", "pytest test_calc.py")
    project.cli("trust")
    run(workbench)
    monkeypatch.setattr("workbench.proof.pace.LEAST_SECONDS", 5)
    monkeypatch.setattr("workbench.proof.pace.TIMES_SLOWER", 1)
    turns.call("turn_begin")
    turns.edit(
        "calc.py", CALC["calc.py"].replace("return 1", "while True: __import__('time').sleep(1)")
    )
    for _ in range(2):
        assert "test_one was ended after" in turns.end().data.follow_up
    assert starts(project) == 2
