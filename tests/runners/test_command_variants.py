"""Less usual Makefiles, scripts and calls of a runner."""

import pytest

from tests.runners.projects import counts, edit, run, verdict, with_pytest, write_all
from tests.runners.test_go import MODULE, go_test
from tests.runners.test_own_command import CALC, GATE, make, starts
from tests.support import codes
from workbench.core.masked_records import masked_record
from workbench.proof.findings import Finding, fault_key

pytestmark = pytest.mark.needs("git", "make")

RULE = "test:\n\ttrue\n"


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"Makefile": "include mk/*.mk\n", "mk/é.mk": RULE}, "make test"),
        ({"Makefile": "-include $(wildcard mk/*.mk)\n", "mk/a.mk": RULE}, "make test"),
        ({"Makefile": "include $(TOP)/mk/a.mk # All.\n", "mk/a.mk": RULE}, "make test"),
        ({"Makefile": "include a.mk\n", "a.mk": "include a.mk b.mk\n", "b.mk": RULE}, "make test"),
        ({"Makefile": "\ufeffinclude \\\r\n  a.mk\r\n", "a.mk": RULE}, "make test"),
        ({"justfile": "import 'my tasks.just'\n", "my tasks.just": RULE}, "just test"),
        ({"scripts/test": "#!/usr/bin/env python3\n"}, "python3 scripts/test"),
        ({"Makefile": "test\t:= 1\ninclude $(A) *\n"}, ".venv/bin/python -m pytest"),
    ],
)
def test_the_task_is_found_wherever_it_is_defined(project, workbench, files, command):
    write_all(project, CALC | files)
    with_pytest(project)
    assert workbench.call("test", {}).commands == [command]


def test_a_suite_with_a_password_can_be_proven(project, workbench):
    suite = '[[tests.suites]]\ncommand = "API_TOKEN=abc123 pytest"\nenv = { DB = "db://a:b1@c" }\n'
    write_all(project, CALC | {".workbench.toml": suite})
    with_pytest(project)
    project.cli("trust")
    assert (counts(run(workbench)), verdict(workbench)) == ((2, 0, 0), "proven")


@pytest.mark.needs("go")
def test_a_go_suite_with_a_password_can_be_proven(project, workbench):
    suite = '[[tests.suites]]\ncommand = "API_TOKEN=abc123 go test ./..."\n'
    write_all(project, {"go.mod": MODULE, "a_test.go": go_test("m", ""), ".workbench.toml": suite})
    project.cli("trust")
    assert (counts(run(workbench)), verdict(workbench)) == ((1, 0, 0), "proven")


def test_an_error_with_a_secret_is_known_again_in_its_record():
    error = Finding("RUNNER_FAILED", "error", "`API_TOKEN=abc123 pytest` exited with 2")
    assert masked_record(error) != error
    assert fault_key(masked_record(error)) == fault_key(error)


def test_a_mistyped_program_is_the_changes_fault(project, workbench, turns):
    write_all(project, {".workbench.toml": GATE, "add.sh": "echo 1\n"})
    make(project, "sh add.sh")
    project.commit()
    project.cli("trust")
    run(workbench)
    turns.call("turn_begin")
    turns.edit("add.sh", "ecko 1\n")
    assert "RUNNER_FAILED" in turns.end().data.follow_up


def test_the_flags_of_a_make_around_us_do_not_reach_the_projects(project, workbench, monkeypatch):
    monkeypatch.setenv("MAKELEVEL", "1")
    monkeypatch.setenv("MAKEFLAGS", "i")
    write_all(project, {"Makefile": "test:\n\texit 1\n"})
    assert codes(run(workbench)) == ["RUNNER_FAILED"]


def test_a_target_that_make_passes_over_is_no_pass(project, workbench, monkeypatch):
    monkeypatch.delenv("MAKELEVEL", raising=False)
    monkeypatch.setenv("MAKEFLAGS", "--print-directory")
    write_all(project, {"test/check.sh": "exit 1\n", "Makefile": "test:\n\tsh test/check.sh\n"})
    response = run(workbench)
    assert (response.ok, codes(response)) == (False, ["ZERO_TESTS_RUN"])


def test_a_new_makefile_further_in_leaves_its_folder_to_the_project(project, workbench, turns):
    write_all(project, CALC | {"lib/a.py": ""})
    with_pytest(project)
    project.cli("trust")
    turns.edit("lib/Makefile", RULE)
    assert [each.runner for each in run(workbench).data.projects] == ["pytest"]


def test_a_new_project_around_old_tests_does_not_escape_the_gate(project, turns):
    write_all(project, {".workbench.toml": GATE, ".gitignore": CALC[".gitignore"]})
    write_all(project, {"tests/calc.py": CALC["calc.py"], "tests/test_a.py": CALC["test_calc.py"]})
    with_pytest(project)
    project.commit()
    project.cli("trust")
    turns.edit("tests/pytest.ini", "")
    turns.edit("tests/Makefile", RULE)
    turns.edit("tests/calc.py", CALC["calc.py"].replace("+", "-"))
    assert "test_add failed" in turns.end().data.follow_up


def test_a_record_without_counts_does_not_make_a_suite_shrink(project, workbench, monkeypatch):
    write_all(project, CALC | {"test_b.py": "def test_b(): pass\n"})
    with_pytest(project)
    project.cli("trust")
    with monkeypatch.context() as released:
        released.setattr("workbench.proof.settling._note_counts", lambda *_: None)
        run(workbench)
    for old, new in (("a + b", "b + a"), ("b + a", "b + a + 0")):
        edit(project, "calc.py", old, new)
        assert codes(run(workbench, affected=True)) == []


def test_a_dockerfile_does_not_keep_unittest_from_being_watched(project, workbench):
    test = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"
    write_all(project, {"test_a.py": test, "Dockerfile": "ENV PYTHONPATH=/app\n"})
    with_pytest(project)
    make(project, ".venv/bin/python -m unittest")
    assert counts(run(workbench)) == (1, 0, 0)


@pytest.mark.needs("go")
def test_the_bare_runner_does_not_stand_in_for_a_container(project, workbench):
    trap = "open('starts.log', 'w')\ndef test_a(): pass\n"
    write_all(project, {"go.mod": MODULE, "a_test.go": go_test("m", ""), "test_a.py": trap})
    with_pytest(project)
    make(project, "go test .", "true docker compose run web ./check")
    assert run(workbench).data.verdict == "unobserved"
    assert not (project.root / "starts.log").exists()


@pytest.mark.needs("go")
def test_one_call_of_go_reports_for_each_module_of_a_workspace(project, workbench):
    needs_make = 'if os.Getenv("MODE") == "" { t.Fail() }'
    for name in "ab":
        project.write(f"{name}/go.mod", MODULE.replace("/m", f"/{name}"))
        project.write(f"{name}/a_test.go", go_test(name, needs_make, "os"))
    project.write("go.work", "go 1.19\nuse ./a\nuse ./b\n")
    project.write(".gitignore", "*.log\n")
    make(project, "echo x >> starts.log", "MODE=test go test ./a/... ./b/...")
    rows = [(each.command, each.passed) for each in run(workbench).data.projects]
    assert (rows, starts(project), verdict(workbench)) == ([("make test", 1)] * 2, 1, "proven")
    edit(project, "b/a_test.go", '== ""', '!= ""')
    response = run(workbench, affected=True)
    assert [each.verdict for each in response.data.projects] == ["proven", "failed"]


@pytest.mark.needs("go")
def test_two_calls_of_go_add_up_and_print_as_go_does(project, workbench):
    files = {"go.mod": MODULE, "a_test.go": go_test("m", ""), ".gitignore": "*.log\n"}
    write_all(project, files)
    make(project, "go test -tags extra . > list.log", "go test | grep PASS")
    project.commit()
    project.write("extra.go", "//go:build extra\n\npackage m\n")
    response = run(workbench)
    assert (response.data.verdict, codes(response)) == ("proven", [])
    assert "PASS" not in (project.root / "list.log").read_text()


def test_a_first_start_that_fails_by_chance_stays_watched(project, workbench):
    write_all(project, CALC)
    with_pytest(project)
    make(project, "test -e up.log || { touch up.log; exit 1; }", "pytest")
    assert (counts(run(workbench)), verdict(workbench)) == ((2, 0, 0), "proven")


def test_a_default_for_pythonpath_in_an_included_file_holds(project, workbench):
    files = {"src/a.py": "", "t/test_a.py": "import a\ndef test_a(): pass\n"}
    write_all(project, files | {"mk/paths.mk": "export PYTHONPATH ?= src\n"})
    with_pytest(project)
    make(project, "pytest t", head="include mk/paths.mk\n")
    assert run(workbench).data.verdict == "proven"


def test_a_check_that_runs_the_test_task_is_left_to_the_gate(project):
    write_all(project, CALC | {"Makefile": f"check: test\n{RULE}types:\n\ttrue\n"})
    project.cli("setup", "hooks")
    hooks = (project.root / ".pi/edit-hooks.json").read_text()
    assert ("make types" in hooks, "make check" in hooks) == (True, False)


@pytest.mark.parametrize("modes", ["12", "21"])
def test_what_either_call_of_pytest_reaches_counts(project, workbench, modes):
    test = "import calc, os\ndef test_a():\n    assert os.getenv('M') == '1' or calc.one() == 1\n"
    write_all(project, CALC | {"test_calc.py": test})
    with_pytest(project)
    make(project, *(f"-M={mode} pytest" for mode in modes))
    run(workbench)
    edit(project, "calc.py", "return 1", "return 2")
    assert "TESTS_FAILED" in codes(run(workbench, affected=True))
