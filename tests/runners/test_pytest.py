"""`test` and `evidence` with the real pytest: evidence, failures, environments and long runs."""

import base64
import hashlib
import json
import os
import subprocess
import sys
import sysconfig
import threading
import venv
from pathlib import Path

import pytest

from tests.runners.cargo.crates import only
from tests.runners.projects import (
    counts,
    edit,
    evidence,
    gaps,
    installed,
    run,
    verdict,
    with_pytest,
    write_all,
)
from tests.support import codes, is_running, wait_until
from workbench.core.cancel import CancelToken
from workbench.service.workbench import Call

pytestmark = pytest.mark.needs("git")

CALC = {
    "pytest.ini": "[pytest]\n",
    "calc.py": "def add(a, b):\n    return a + b\n",
    "test_calc.py": "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
}
PASSING = "def test_ok():\n    assert True\n"
HANGING = """
import pathlib, subprocess, time
def test_hangs():
    pathlib.Path("pid").write_text(str(subprocess.Popen(["sleep", "600"]).pid))
    time.sleep(600)
"""


@pytest.fixture
def calc(project):
    write_all(project, CALC)
    with_pytest(project)


def test_a_run_leaves_nothing_of_ours_and_is_bound_to_the_files_that_matter(
    calc, project, workbench
):
    assert (verdict(workbench), codes(workbench.call("test", {}))) == ("not run", ["PREVIEW_ONLY"])
    assert sorted(os.listdir(project.root)) == [".venv", *sorted(CALC)]
    assert (run(workbench).diagnostics, verdict(workbench)) == ([], "proven")
    assert set(os.listdir(project.root)) == {".venv", ".pytest_cache", "__pycache__", *CALC}

    project.write("README.md", "words")
    project.write("web/app.ts", "")
    assert verdict(workbench) == "proven"
    for name in ("test_more.py", "uv.lock", "data.json"):
        added = project.write(name, "")
        assert verdict(workbench) == "stale"
        added.unlink()
    assert project.cli("evidence").returncode == 0


def test_stale_bytecode_does_not_pass_for_the_source(calc, project, workbench):
    run(workbench)
    before = (project.root / "calc.py").stat()
    os.utime(
        edit(project, "calc.py", "a + b", "a - b"), ns=(before.st_atime_ns, before.st_mtime_ns)
    )
    assert counts(run(workbench)) == (0, 1, 0)


def test_what_the_tests_read_counts_and_what_they_write_does_not(project, workbench):
    source = """
import sys, pathlib, time
sys.path.insert(0, "../shared")
import helper
def test_reads():
    assert pathlib.Path("GUIDE" + ".md").read_text() == pathlib.Path("ignored.txt").read_text()
    pathlib.Path("out.log").write_text(str(time.time()))
"""
    files = {"api/GUIDE.md": "", "api/ignored.txt": "", "shared/helper.py": ""}
    write_all(
        project,
        files | {"api/pytest.ini": "", "api/test_a.py": source, ".gitignore": "ignored.txt\n"},
    )
    with_pytest(project, folder="api")
    for _ in ("out.log is new", "it is rewritten"):
        assert run(workbench).diagnostics == []
    project.write("elsewhere/other.py", "")
    assert verdict(workbench) == "proven"
    for name in files:
        project.write(name, "# changed")
        assert verdict(workbench) == "stale"
        project.write(name, "")


def test_a_failure_is_enough_to_act_on(calc, project, workbench):
    source = """\ufeffimport pytest\r
from calc import add\r
@pytest.mark.parametrize("word", ["a b", "x::y", "é", "[1]"])\r
def test_words(word):\r
    print("about to add")\r
    add(word, None if word else 0)\r
"""
    project.write("sub folder/test_é.py", source)
    response = run(workbench)
    (failure,) = response.data.failures
    assert counts(response) == (1, 4, 0)
    assert (failure.path, failure.line, failure.repeats) == (str(project.root / "calc.py"), 2, 3)
    assert "TypeError" in failure.message
    assert "about to add" in failure.output
    again = subprocess.run(
        failure.rerun, shell=True, cwd=project.root, capture_output=True, text=True
    )
    assert "1 failed in" in again.stdout
    assert counts(run(workbench, failed=True)) == (0, 4, 0)
    assert counts(run(workbench, filter="test_add")) == (1, 0, 0)
    assert verdict(workbench) == "failed"


def test_a_run_that_ends_early_with_success_is_refused(calc, project, workbench):
    project.write("test_exit.py", "import pytest\ndef test_exit(): pytest.exit('', 0)\n" + PASSING)
    assert "test_ok" in only(run(workbench), "INCOMPLETE_TEST_OUTPUT").message
    assert verdict(workbench) == "failed"


def test_a_narrowed_run_is_partial(calc, project, workbench):
    project.write("more/test_more.py", PASSING)
    for narrowing in ({"path": "more"}, {"ids": ["test_calc.py::test_add"]}):
        response = run(workbench, **narrowing)
        assert (counts(response), response.diagnostics, response.data.verdict) == (
            (1, 0, 0),
            [],
            "not run",
        )
    assert codes(run(workbench, filter="nothing")) == ["ZERO_TESTS_RUN"]
    assert codes(run(workbench, failed=True)) == ["INVALID_ARGUMENT"]
    assert verdict(workbench) == "not run"


def test_a_gap_blocks_in_a_changed_file_until_it_is_acknowledged(calc, project, workbench):
    project.write("checks/test_twice.py", PASSING * 2)
    project.commit()
    assert gaps(run(workbench)) == {"test_ok": ("uncollected", "warning")}
    assert verdict(workbench) == "proven"
    project.write("checks/test_twice.py", PASSING * 2 + "\n")
    assert gaps(run(workbench)) == {"test_ok": ("uncollected", "error")}
    assert verdict(workbench) == "not run"
    project.write(".workbench.toml", '[tests]\nacknowledged_gaps = ["checks"]\n')
    project.cli("trust")
    assert (verdict(workbench), evidence(workbench).attention) == ("proven", False)


@pytest.mark.usefixtures("installed_plugins")
def test_xdist_and_coverage_work_as_the_script_asks(calc, project, workbench):
    project.write(
        "Makefile",
        ".PHONY: test\ntest:\n\tMODE='a b' python -m pytest -n 2 --cov=calc "
        "--cov-report=json:cov.json --cov-fail-under=90\n",
    )
    source = """
import os, unittest, pytest
def test_mode(): assert os.environ["MODE"] == "a b"
@pytest.mark.xfail(reason="later")
def test_known(): assert False
class Old(unittest.TestCase):
    def test_sub(self):
        for n in (1, 2):
            with self.subTest(n=n): self.assertLess(0, n)
"""
    project.write("test_more.py", source)
    response = run(workbench)
    assert (counts(response), response.attention) == ((3, 0, 1), False)
    assert json.loads((project.root / "cov.json").read_text())["totals"]["percent_covered"] == 100
    edit(project, "test_more.py", "assertLess(0, n)", "assertLess(0, n + 1)")
    response = run(workbench, affected=True)
    assert (counts(response), response.attention, response.data.verdict) == (
        (1, 0, 1),
        False,
        "proven",
    )
    edit(project, "test_more.py", "assertLess(0, n + 1)", "assertLess(n, 2)")
    project.write("test_crash.py", "import os\ndef test_crash(): os._exit(0)\n")
    assert {each.name for each in run(workbench).data.failures} == {"Old::test_sub", "test_crash"}


def test_coverage_stays_whole_before_python_3_12(project, workbench):
    write_all(project, CALC)
    with_pytest(project, "oldest")
    tracer = (
        "import sys\nlines = set()\ndef trace(frame, event, _):\n    "
        "lines.add(frame.f_code.co_name)\nsys.settrace(trace)\n"
    )
    project.write("conftest.py", tracer)
    project.write(
        "test_z.py", "import conftest\ndef test_traced(): assert 'add' in conftest.lines\n"
    )
    assert counts(run(workbench)) == (2, 0, 0)


def test_each_project_of_a_monorepo_runs_in_its_own_environment(project, workbench):
    version = "import pytest\ndef test_version(): assert pytest.version_tuple[0] == {}\n"
    for folder, age, major in ((".", "newest", 9), ("legacy", "oldest", 7)):
        write_all(
            project,
            {f"{folder}/pyproject.toml": "", f"{folder}/test_{age}.py": version.format(major)},
        )
        with_pytest(project, age, folder)
    write_all(
        project,
        {"examples/demo/pytest.ini": "", "examples/demo/test_demo.py": "import absent\n" + PASSING},
    )
    project.commit()
    response = run(workbench)
    assert (counts(response), response.attention, response.data.verdict) == (
        (2, 0, 0),
        False,
        "proven",
    )
    assert "absent" in only(response, "PROJECT_NOT_RUN").message
    assert evidence(workbench).ok

    project.write("legacy/more.py", "")
    assert [each.verdict for each in evidence(workbench).data.projects] == [
        "proven",
        "not run",
        "stale",
    ]
    project.write("examples/demo/more.py", "")
    assert not run(workbench, affected=True).ok


def test_a_missing_runner_gets_the_command_that_installs_it(project, workbench):
    write_all(project, CALC)
    lock = project.write("uv.lock", 'name = "pytest"')
    assert "uv sync" in only(run(workbench), "TOOL_UNAVAILABLE").message
    lock.unlink()
    venv.create(project.root / ".venv", symlinks=True)
    assert (
        ".venv/bin/python -m pip install pytest" in only(run(workbench), "TOOL_UNAVAILABLE").message
    )
    assert verdict(workbench) == "not run"


def test_active_and_poetry_environments_are_found_and_bind_the_evidence(
    project, workbench, monkeypatch, home
):
    write_all(
        project, CALC | {"pyproject.toml": '[tool.poetry]\nname = "My.Calc"\n', "poetry.lock": ""}
    )
    monkeypatch.setenv("VIRTUAL_ENV", str(installed("oldest", "venv")))
    assert run(workbench).data.verdict == "proven"
    digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(project.root)).digest()).decode()[:8]
    poetry = home / f"envs/my-calc-{digest}-py3.11"
    venv.create(poetry, symlinks=True)
    packages = next(poetry.glob("lib/*/site-packages"))
    (packages / "ours.pth").write_text("\n".join(sys.path))
    monkeypatch.setenv("POETRY_VIRTUALENVS_PATH", str(poetry.parent))
    assert "toolchain" in evidence(workbench).summary
    monkeypatch.delenv("POETRY_VIRTUALENVS_PATH")
    project.write("poetry.toml", f'[virtualenvs]\npath = "{poetry.parent}"\n')
    response = run(workbench)
    assert (str(poetry) in response.commands[0], response.data.verdict) == (True, "proven")
    (packages / "new-1.0.dist-info").mkdir()
    assert verdict(workbench) == "stale"


def test_finding_projects_and_reading_evidence_run_nothing(project, workbench):
    trap = f"#!/bin/sh\ntouch '{project.root}/ran'\n"
    for program in (".venv/bin/python", "node_modules/.bin/vitest"):
        project.write(program, trap).chmod(0o755)
    write_all(
        project,
        CALC
        | {
            "package.json": '{"scripts": {"test": "A=$(touch ran) vitest"}}',
            "a.test.js": "test('a', () => {})",
        },
    )
    assert len(evidence(workbench).data.projects) == 2
    assert len(workbench.call("test", {"affected": True}).commands) == 2
    assert not (project.root / "ran").exists()


def test_a_run_shows_progress_and_can_be_cancelled(calc, project, workbench):
    project.write("test_hang.py", HANGING)
    token, progress, answers, pid = CancelToken(), [], [], project.root / "pid"
    call = Call(cancel=token, progress=progress.append)
    thread = threading.Thread(
        target=lambda: answers.append(workbench.call("test", {"execute": True}, call))
    )
    thread.start()
    try:
        wait_until(lambda: pid.exists() and pid.read_text() and any(p.results for p in progress))
    finally:
        token.cancel()
        thread.join()
    assert codes(answers[0]) == ["CANCELLED"]
    assert [(p.done, p.total, p.results[0].id) for p in progress if p.results] == [
        (1, 2, "test_calc.py::test_add")
    ]
    wait_until(lambda: not is_running(pid.read_text()))
    assert verdict(workbench) == "not run"


def test_a_suite_of_any_runner_counts_once_it_is_trusted(calc, project, workbench):
    command = ".venv/bin/python -m pytest --junitxml={report}"
    config = project.write(
        ".workbench.toml", f'[[tests.suites]]\nname = "mine"\ncommand = "{command}"\n'
    )
    assert "UNTRUSTED" in codes(evidence(workbench))
    project.cli("trust")
    response = run(workbench)
    assert ([each.runner for each in response.data.projects], response.data.verdict) == (
        ["mine"],
        "proven",
    )
    edit(project, "calc.py", "a + b", "a - b - 0")
    assert "assert -1 == 3" in run(workbench).data.failures[0].message

    project.write("old.xml", '<testsuite><testcase name="a"/></testsuite>')
    for command, code in (
        ("true", "INCOMPLETE_TEST_OUTPUT"),
        ("touch old.xml; false", "RUNNER_FAILED"),
    ):
        config.write_text(f'[[tests.suites]]\ncommand = "{command}"\nreport = "*.xml"\n')
        project.cli("trust")
        assert codes(run(workbench)) == [code]


SWALLOWING = """\
import pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except Exception:
        if "swallowed" not in item.name:
            raise

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.failed:
        report.outcome, report.longrepr = "skipped", ("", 1, "later")
"""


def test_a_failed_assertion_counts_whatever_a_hook_makes_of_it(project, workbench):
    tests = "def test_swallowed(): assert 0\ndef test_skipped(): assert 0\ndef test_ok(): pass\n"
    tests += "def test_error_swallowed(): 1 / 0\n"
    write_all(project, {"conftest.py": SWALLOWING, "test_a.py": tests})
    with_pytest(project)
    assert counts(run(workbench)) == (1, 3, 0)


def test_prose_counts_in_a_folder_that_a_child_process_is_given(project, workbench):
    test = "import subprocess\ndef test_a(): subprocess.check_call(['ls', 'pages'])\n"
    write_all(project, {"test_a.py": test, "pages/a.md": ""})
    with_pytest(project)
    assert run(workbench).data.verdict == "proven"
    project.write("pages/a.md", "words")
    assert verdict(workbench) == "stale"


def test_a_file_that_is_left_out_alone_is_named_and_not_its_folder(project, workbench):
    files = dict.fromkeys(("t/test_a.py", "t/test_b.py", "u/test_c.py"), "def test_it(): pass\n")
    write_all(project, files | {"conftest.py": "collect_ignore = ['t/test_b.py', 'u']\n"})
    with_pytest(project)
    assert {gap.detail.split()[-1] for gap in run(workbench).data.not_run} == {"t/test_b.py", "u"}


def test_a_run_without_assertions_is_refused(calc, project, workbench):
    project.write("Makefile", "test:\n\tPYTHONOPTIMIZE=1 pytest --assert=plain\n")
    assert "assert" in only(run(workbench), "RUNNER_FAILED").message


def test_the_last_failures_do_not_narrow_a_whole_run(project, workbench):
    tests = "def test_a(): assert 0\ndef test_b(): pass\n"
    write_all(project, {"pytest.ini": "[pytest]\naddopts = --lf\n", "test_a.py": tests})
    with_pytest(project)
    assert [counts(run(workbench)) for _ in range(2)] == [(1, 1, 0)] * 2


def test_healthy_tests_that_mock_paths_inherit_or_keep_a_log_are_proven(project, workbench):
    base = """\
from unittest import mock

class Checks:
    def test_log(self):
        with mock.patch("os.getcwd", side_effect=AssertionError), open("log.txt", "a") as log:
            log.write("ran")
"""
    tests = "from base import Checks\nclass TestIt(Checks): pass\n"
    write_all(project, {"base.py": base, "test_a.py": tests, "log.txt": ""})
    with_pytest(project)
    response = run(workbench)
    assert (response.diagnostics, response.data.verdict) == ([], "proven")


def test_a_copy_of_another_member_of_the_workspace_is_refused(project, workbench):
    site = f".venv/lib/python{sysconfig.get_python_version()}/site-packages"
    venv.create(project.root / ".venv", symlinks=True)
    files = {
        f"{site}/pytest.pth": str(Path(pytest.__file__).parents[1]),
        f"{site}/base/__init__.py": "",
        f"{site}/base-1.dist-info/direct_url.json": f'{{"url": "{project.root.as_uri()}/base"}}',
        "base/src/base/__init__.py": "",
        "app/pytest.ini": "[pytest]\n",
        "app/test_app.py": "import base\ndef test_app(): pass\n",
    }
    write_all(project, files)
    assert "`base`" in only(run(workbench), "INSTALLED_COPY_TESTED").message
