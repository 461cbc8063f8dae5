"""The rarer ways in which evidence could count when it should not, or blame a good change."""

import json
import shutil

import pytest

from tests.runners.cargo.crates import only
from tests.runners.projects import (
    counts,
    edit,
    evidence,
    run,
    verdict,
    with_node,
    with_pytest,
    write_all,
)
from tests.support import codes
from tests.turns.support import trust_project
from workbench.core.folders import cache_folder
from workbench.journal.database import Journal
from workbench.service.workbench import Workbench

pytestmark = pytest.mark.needs("git")

CONFIG = '[tests]\ncompletion_gate = true\n[[tests.suites]]\ncommand = "sh suite.sh {report}"\n'
REPORT = """echo "<testsuite><testcase name='a'/></testsuite>" > "$1"\n"""
PYTHON = {
    ".gitignore": ".venv\n__pycache__\n",
    "pytest.ini": "",
    "test_it.py": "def test_it():\n    assert True\n",
}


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


def test_a_file_that_is_deleted_during_a_run_voids_it(project, workbench):
    suite(project, "rm value.txt", **{"value.txt": "1"})
    assert "value.txt changed during the run" in run(workbench).diagnostics[0].message
    assert verdict(workbench) == "stale"


def refuse_further_runs(workbench):
    with workbench.resources.get(Journal).writing() as connection:
        connection.execute(
            "CREATE TRIGGER no_room BEFORE INSERT ON test_runs"
            " BEGIN SELECT RAISE(ABORT, 'no room'); END"
        )


def test_a_run_that_cannot_be_recorded_is_no_evidence(project, workbench):
    suite(project)
    refuse_further_runs(workbench)
    response = run(workbench)
    assert "not recorded" in only(response, "STATE_UNAVAILABLE").message
    assert (response.ok, response.data.verdict) == (False, "not run")


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_failure_that_cannot_be_recorded_voids_older_passes(project, workbench, home, has_cache):
    suite(project, f"test ! -e {home}/broken || exit 1")
    assert run(workbench).ok
    refuse_further_runs(workbench)
    (home / "broken").touch()
    if not has_cache:
        shutil.rmtree(cache_folder() / "projects")
        (cache_folder() / "projects").touch()
    assert run(workbench).data.verdict == "not run"
    if has_cache:
        with Workbench([project.root], cwd=project.root) as another:
            assert verdict(another) == "not run"
    (home / "broken").unlink()
    with workbench.resources.get(Journal).writing() as connection:
        connection.execute("DROP TRIGGER no_room")
    assert run(workbench).data.verdict == "proven"


def test_a_long_history_is_read_only_back_to_a_complete_run(project, workbench, monkeypatch):
    suite(project)
    for text in ("1", "2"):
        project.write("value.txt", text)
        assert run(workbench).ok
    project.write("value.txt", "1")
    assert verdict(workbench) == "proven"
    monkeypatch.setattr("workbench.proof.records.MAX_DIGESTS", 1)
    assert verdict(workbench) == "stale"


def test_the_gate_drops_a_project_that_its_folders_suite_leaves_out(project, turns):
    config = CONFIG.replace("sh suite.sh {report}", "pytest")
    manifest = '{"scripts": {"test": "node --test"}}'
    files = {".workbench.toml": config, "package.json": manifest, "a.test.js": "it('a', f)\n"}
    write_all(project, PYTHON | files)
    with_pytest(project)
    project.commit()
    trust_project(project)
    turns.begin()
    turns.edit("a.js", "exports.a = 1;\n")
    ended = turns.end().data
    assert (ended.follow_up, ended.verdict) == (None, "unchecked")


@pytest.mark.needs("node")
def test_a_change_that_selects_no_test_file_starts_no_runner(project, workbench):
    test = "require('node:test')('a', () => {});\n"
    manifest = '{"scripts": {"test": "node --test"}}'
    write_all(project, {"package.json": manifest, "a.test.js": test, "spare.js": "let a = 1;\n"})
    assert run(workbench).ok
    edit(project, "spare.js", "1", "2")
    response = run(workbench, affected=True)
    assert (response.commands, response.data.spared, response.data.verdict) == ([], 1, "proven")


@pytest.mark.needs("make", "node")
@pytest.mark.parametrize(
    ("recipe", "expected"), [("false && node --test", "failed"), ("ls web", "unobserved")]
)
def test_a_command_that_may_start_the_runner_is_not_bypassed(project, workbench, recipe, expected):
    project.write("Makefile", f".PHONY: test\ntest:\n\t{recipe}\n")
    project.write("web/package.json", '{"scripts": {"test": "node --test"}}')
    project.write("web/a.test.js", "require('node:test')('a', () => {});\n")
    response = run(workbench)
    assert (response.commands, response.data.verdict) == (["make test"], expected)


def test_tests_run_where_no_lock_can_be_made(project, workbench):
    suite(project)
    cache_folder().mkdir(parents=True, exist_ok=True)
    (cache_folder() / "locks").touch()
    assert run(workbench).data.verdict == "proven"


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("value.py", "x = 1\n", "PROJECT_NOT_RUN"),
        ("steps.sh", "no-such-program --again\n", "RUNNER_FAILED"),
        ("bin/helper", None, "RUNNER_FAILED"),
    ],
)
def test_a_missing_program_blames_only_the_change_that_may_have_caused_it(
    project, turns, name, text, code
):
    script = "bin/helper || exit\nsh steps.sh"
    config = CONFIG.replace(" {report}", "") + "[hooks]\naudit = 'off'\n"
    project.write("bin/helper", "#!/bin/sh\n").chmod(0o755)
    write_all(
        project, {".workbench.toml": config, "suite.sh": script, "steps.sh": "no-such-program\n"}
    )
    project.commit()
    trust_project(project)
    turns.begin()
    if text:
        turns.edit(name, text)
    else:
        (project.root / name).unlink()
    ended = turns.end()
    assert (code in codes(ended), bool(ended.data.follow_up)) == (True, code == "RUNNER_FAILED")


@pytest.mark.needs("make")
def test_a_target_that_make_takes_for_a_folder_is_no_pass(project, workbench):
    write_all(project, {"Makefile": "test:\n\tsh test/all.sh\n", "test/all.sh": "exit 1\n"})
    response = run(workbench)
    assert ".PHONY" in only(response, "ZERO_TESTS_RUN").message
    assert response.data.verdict == "failed"


def test_a_suite_of_skipped_tests_is_no_pass(project, workbench):
    skipped = "import pytest\n@pytest.mark.skip(reason='some day')\ndef test_it(): assert True\n"
    write_all(project, PYTHON | {"test_it.py": skipped})
    with_pytest(project)
    assert "some day" in only(run(workbench), "ZERO_TESTS_RUN").message


def test_an_affected_run_starts_over_after_a_run_that_broke_off(project, workbench, home):
    leaves = f"import os\ndef test_it():\n    assert not os.path.exists('{home}/x') or os._exit(3)"
    write_all(project, PYTHON | {"test_it.py": leaves})
    with_pytest(project)
    assert run(workbench).ok
    (home / "x").touch()
    assert "INCOMPLETE_TEST_OUTPUT" in codes(run(workbench))
    (home / "x").unlink()
    response = run(workbench, affected=True)
    assert "broke off" in only(response, "RUN_WIDENED").message
    assert (counts(response), response.data.verdict) == ((1, 0, 0), "proven")


def test_an_affected_run_starts_over_under_another_toolchain(project, workbench):
    write_all(project, PYTHON)
    with_pytest(project, "oldest")
    assert run(workbench).ok
    (project.root / ".venv").unlink()
    with_pytest(project)
    assert "toolchain" in only(evidence(workbench), "EVIDENCE_STALE").message
    response = run(workbench, affected=True)
    assert "toolchain" in only(response, "RUN_WIDENED").message
    assert (counts(response), response.data.verdict) == ((1, 0, 0), "proven")


def test_a_nested_project_that_cannot_run_is_excused_only_while_unchanged(project, workbench):
    manifest = '{"scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "*"}}'
    write_all(project, PYTHON | {"web/package.json": manifest, "web/a.test.js": "it('a', f)\n"})
    with_pytest(project)
    project.commit()
    assert only(run(workbench, execute=False), "PROJECT_NOT_RUN").path == str(project.root / "web")
    response = run(workbench)
    assert (response.ok, [row.excused for row in response.data.projects]) == (True, [False, True])
    edit(project, "web/a.test.js", "'a'", "'b'")
    assert verdict(workbench) == "not run"


@pytest.mark.needs("make")
def test_a_failure_in_a_later_project_does_not_fail_an_earlier_one(project, workbench):
    for folder in "ab":
        write_all(project, {f"{folder}/{name}": text for name, text in PYTHON.items()})
    edit(project, "b/test_it.py", "True", "False")
    project.write("Makefile", ".PHONY: test\ntest:\n\tcd a && pytest\n\tcd b && pytest\n")
    with_pytest(project)
    rows = {row.path: row.verdict for row in run(workbench).data.projects}
    assert rows == {str(project.root / "a"): "proven", str(project.root / "b"): "failed"}


def test_failures_past_the_limit_are_still_counted(project, workbench):
    tests = "".join(f"def test_{number}(): assert not 'x'\n" for number in range(23))
    write_all(project, PYTHON | {"test_it.py": tests})
    with_pytest(project)
    told = [each.message for each in run(workbench).diagnostics if each.code == "TESTS_FAILED"]
    assert (len(told), told[-1].startswith("3 more tests failed")) == (21, True)


@pytest.mark.needs("make")
def test_a_project_that_the_outer_command_leaves_out_runs_by_itself(project, workbench):
    for folder in "ab":
        write_all(project, {f"{folder}/{name}": text for name, text in PYTHON.items()})
    edit(project, "a/test_it.py", "True", "False")
    project.write("Makefile", ".PHONY: test\ntest:\n\tcd b && pytest\n")
    with_pytest(project)
    response = run(workbench, path="a")
    assert (counts(response), response.data.verdict) == ((0, 1, 0), "failed")


@pytest.mark.needs("make")
def test_a_command_that_cannot_be_narrowed_is_not_started_for_nothing(project, workbench):
    makefile = ".PHONY: test\ntest: ok.log\nok.log: test_it.py\n\tpytest\n\ttouch $@\n"
    write_all(project, PYTHON | {"Makefile": makefile, ".gitignore": ".venv\n*.log\n__pycache__\n"})
    with_pytest(project)
    assert run(workbench).ok
    response = run(workbench, affected=True)
    assert (response.data.spared, response.data.verdict) == (1, "proven")


@pytest.mark.needs("cargo")
def test_a_changed_test_for_another_platform_is_told_and_does_not_block(project, turns):
    test = "#[test]\nfn here() { assert_eq!(1, 1); }\n"
    manifest = '[package]\nname = "m"\nversion = "0.1.0"\n[lib]\ndoctest = false\n'
    files = {"Cargo.toml": manifest, "src/lib.rs": test, ".gitignore": "target\nCargo.lock\n"}
    write_all(project, files | {".workbench.toml": "[tests]\ncompletion_gate = true\n"})
    project.commit()
    trust_project(project)
    turns.begin()
    turns.edit("src/lib.rs", f"{test}#[cfg(windows)]\n{test.replace('here', 'there')}")
    ended = turns.end()
    assert "another platform" in only(ended, "TESTS_NOT_RUN").message
    assert ended.data.follow_up is None


def test_data_that_is_edited_and_restored_during_a_run_proves_nothing(project, workbench, home):
    once = f"mkdir {home}/once && echo good > value.txt"
    suite(project, f"{once}; grep good value.txt || exit 1; echo bad > value.txt")
    project.write("value.txt", "bad\n")
    assert run(workbench).data.verdict == "failed"


@pytest.mark.parametrize("name", ["value.txt", "generated.py"])
def test_what_every_run_writes_anew_with_the_same_bytes_is_no_edit(project, turns, home, name):
    suite(project, f"echo >> {home}/runs; echo 1 > {name}", **{name: "1\n"})
    for source, runs in (("a.py", 2), ("b.py", 3)):
        turns.begin()
        turns.edit(source)
        assert (turns.end().data.verdict, len((home / "runs").read_text())) == ("proven", runs)


@pytest.mark.needs("node")
@pytest.mark.parametrize("script", ["jest --config gone.js", "not-installed"])
def test_a_stale_script_of_a_package_whose_tests_the_root_runs_is_left_out(
    project, workbench, turns, script
):
    files = {
        ".workbench.toml": "[tests]\ncompletion_gate = true\n",
        "package.json": '{"scripts": {"test": "node --test"}}',
        "inner/package.json": json.dumps({"scripts": {"test": script}}),
        "inner/a.js": "",
        "inner/a.test.js": "const test = require('node:test');\ntest('a', () => require('./a'));",
    }
    write_all(project, files | {".gitignore": "node_modules\n"})
    project.commit()
    project.cli("trust")
    if "jest" in script:  # It starts, so only an earlier run can tell.
        with_node(project)
        run(workbench)
    turns.begin()
    turns.edit("inner/a.js", "exports.a = 1;\n")
    response = turns.end()
    assert (response.data.verdict, codes(response)) == ("proven", [])
    turns.begin()
    turns.edit("inner/a.js", "throw new Error();\n")
    assert codes(turns.end()) == ["TESTS_FAILED"]
