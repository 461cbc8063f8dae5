"""Node's runners, watched from inside a command that runs unchanged."""

import json
import subprocess

import pytest

from tests.runners.cargo.crates import only
from tests.runners.projects import counts, edit, gaps, installed, run, verdict, with_node, write_all
from workbench.proof import pace, watching

pytestmark = pytest.mark.needs("node")

CALLS = {
    "vitest": "vitest run --globals",
    "jest": "jest",
    "mocha": "mocha",
    "parallel": "mocha --parallel --jobs 2",
    "node": "node --test",
}


def lay_out(project, script, tests, age="newest"):
    """`tests` holds the body of each test file, by its name. All runners can read them."""
    start = "const {describe, it, before} = require('node:test');" if "--test" in script else ""
    files = {f"test/{name}.test.js": start + body for name, body in tests.items()}
    write_all(project, {"package.json": json.dumps({"scripts": {"test": script}}), **files})
    with_node(project, age)
    installed(age, "node_modules/mocha")


def checking(name):
    return f"""const value = require('../src/{name}.js');
describe('{name} (x)', () => {{
  it('holds', () => {{
    if (value !== 1) throw new Error('it is ' + value);
  }});
  it('other', () => {{}});
}});"""


def two_modules(project, script, age="newest"):
    lay_out(project, script, {name: checking(name) for name in "ab"}, age)
    write_all(project, {f"src/{name}.js": "module.exports = 1;" for name in "ab"})


def break_and_mend(project, workbench, rerun=(0, 1, 0)):
    response = run(workbench)
    assert (counts(response), response.diagnostics) == ((4, 0, 0), [])
    edit(project, "src/a.js", "1", "2")
    response = run(workbench, affected=True)
    (failure,) = response.data.failures
    assert (counts(response), failure.name, failure.line) == ((1, 1, 0), "a (x) > holds", 4)
    assert "it is 2" in failure.message
    assert counts(run(workbench, failed=True)) == rerun
    edit(project, "src/a.js", "2", "2 - 1")
    response = run(workbench, affected=True)
    assert (counts(response), response.data.spared, verdict(workbench)) == ((2, 0, 0), 2, "proven")


@pytest.mark.parametrize(
    ("runner", "age"),
    [
        *((each, "newest") for each in CALLS),
        ("vitest", "oldest"),
        ("jest", "oldest"),
        ("mocha", "oldest"),
    ],
)
def test_a_script_that_overwrites_node_options_is_watched_and_narrowed(
    project, workbench, runner, age
):
    two_modules(project, f"true && NODE_OPTIONS=--no-warnings {CALLS[runner]}", age)
    break_and_mend(project, workbench, (1, 1, 0) if runner == "node" else (0, 1, 0))


@pytest.mark.parametrize("runner", ["mocha", "node"])
def test_a_plain_call_is_narrowed(project, workbench, runner):
    two_modules(project, CALLS[runner])
    break_and_mend(project, workbench, (1, 1, 0) if runner == "node" else (0, 1, 0))
    assert counts(run(workbench, path="test/b.test.js")) == (2, 0, 0)
    assert counts(run(workbench, filter="other")) == (2, 0, 0)


def test_a_filter_that_node_cannot_take_runs_everything(project, workbench):
    two_modules(project, "true && node --test")
    response = run(workbench, filter="other")
    assert counts(response) == (4, 0, 0)
    assert "command line" in only(response, "RUN_WIDENED").message


@pytest.mark.parametrize("runner", ["vitest", "jest", "mocha", "node"])
def test_an_emptied_start_of_the_runner_does_not_end_the_chain(project, workbench, runner):
    two_modules(project, " && ".join(f"{CALLS[runner]} test/{name}.test.js" for name in "ab"))
    response = run(workbench, path="test/b.test.js")
    assert (counts(response), response.ok) == ((2, 0, 0), True)


@pytest.mark.parametrize(
    "script", ["vitest --watch --globals", "jest --watchAll", "mocha -w", "node --test --watch"]
)
def test_watch_mode_ends_with_its_results(project, workbench, script):
    two_modules(project, script)
    edit(project, "src/a.js", "1", "2")
    response = run(workbench, timeoutSeconds=60)
    assert (counts(response), [d.code for d in response.diagnostics]) == (
        (3, 1, 0),
        ["TESTS_FAILED"],
    )


@pytest.mark.parametrize("runner", list(CALLS))
def test_a_runner_that_a_test_starts_is_not_watched(project, workbench, runner):
    starting = """it('starts', function () {
      this?.timeout?.(20000);
      const env = {PATH: process.env.PATH, NODE_OPTIONS: process.env.NODE_OPTIONS};
      const inner = require('child_process').spawnSync('mocha', ['fixtures/inner.js'], {env});
      if (inner.status !== 1) throw new Error('it exited with ' + inner.status);
    });"""
    lay_out(project, CALLS[runner], {"a": starting})
    project.write("fixtures/inner.js", "it('fails', () => { throw new Error('meant'); });")
    assert (counts(run(workbench)), verdict(workbench)) == ((1, 0, 0), "proven")


@pytest.mark.parametrize("runner", list(CALLS))
def test_an_endless_loop_is_ended_and_named(project, workbench, runner, monkeypatch):
    two_modules(project, CALLS[runner])
    project.write("test/c.test.js", (project.root / "test/a.test.js").read_text())
    edit(project, "test/a.test.js", "if (value !== 1)", "while (value === 2); if (false)")
    assert run(workbench).ok
    monkeypatch.setattr(pace, "LEAST_SECONDS", 2)
    monkeypatch.setattr(pace, "TIMES_SLOWER", 1)
    monkeypatch.setattr(watching, "CLEAN_UP_SECONDS", 0.2)
    edit(project, "src/a.js", "1", "2")
    message = only(run(workbench, path="test/a.test.js", timeoutSeconds=60), "TIMEOUT").message
    assert "test/a.test.js was ended" in message


@pytest.mark.parametrize("runner", ["vitest", "mocha", "parallel", "node"])
def test_the_error_of_a_hook_is_shown(project, workbench, runner):
    hook = "beforeAll" if runner == "vitest" else "before"
    failing = hook + "(() => { throw Error('jam' + 'med'); });"
    body = "describe('g', () => {" + failing + "it('a', () => {}); });"
    lay_out(project, CALLS[runner], {"a": body})
    assert any("jammed" in each.message for each in run(workbench).data.failures)


@pytest.mark.parametrize("runner", ["mocha", "parallel", "node"])
@pytest.mark.parametrize("body", ["throw Error('jam' + 'med');", "it('b', () => process.exit(0));"])
def test_a_file_that_breaks_off_is_no_pass(project, workbench, runner, body):
    lay_out(project, f"{CALLS[runner]} || true", {"a": "it('a', () => {});", "b": body})
    response = run(workbench)
    assert verdict(workbench) == "failed"
    assert "throw" not in body or any("jammed" in each.message for each in response.diagnostics)


def test_mocha_has_a_census(project, workbench):
    tests = {
        "a": "it.only('a', () => {}); it.only('own', function () { this.skip(); });",
        "b": "it('b', () => {});\nif (false) it('never', () => {});",
    }
    lay_out(project, "mocha", tests)
    project.write("test/deeper/c.test.js", "it('c', () => {});")
    reasons = {name: reason for name, (reason, _) in gaps(run(workbench)).items()}
    assert reasons == {
        "own": "skipped",
        "b": "focused",
        "never": "conditional",
        "c": "file-not-collected",
    }


def test_mocha_keeps_the_root_hooks_of_other_files(project, workbench):
    tests = {
        "a": "before(() => { global.one = 1; }); it('a', () => {});",
        "b": "it('b', () => { if (one !== 1) throw Error('no'); });",
    }
    lay_out(project, "mocha", tests)
    assert run(workbench).ok
    edit(project, "test/b.test.js", "'no'", "'never'")
    assert counts(run(workbench, affected=True)) == (2, 0, 0)
    edit(project, "test/a.test.js", "= 1", "= 2")
    assert counts(run(workbench, affected=True)) == (1, 1, 0)


@pytest.mark.parametrize(
    "script",
    [
        "vitest run --globals --reporter=json --outputFile out.json",
        "jest --json --outputFile out.json",
    ],
)
def test_the_projects_own_report_is_as_it_asked(project, workbench, script):
    two_modules(project, script)
    assert run(workbench).data.verdict == "proven"
    files = json.loads((project.root / "out.json").read_text())["testResults"]
    assert [case.get("location") for file in files for case in file["assertionResults"]] == [
        None
    ] * 4


def test_a_script_under_the_permission_model_still_starts(project, workbench):
    flag = "$(node --help | grep -oE -m1 -- '--(experimental-)?permission')"
    two_modules(project, f"node {flag} -e 1 && node --test")
    assert (counts(run(workbench)), verdict(workbench)) == ((4, 0, 0), "proven")


def test_a_snapshot_that_node_rewrites_is_no_proof(project, workbench):
    flags = subprocess.run(["node", "--help"], capture_output=True, text=True).stdout
    if "--test-update-snapshots" not in flags:
        pytest.skip("This Node has no snapshots.")
    tests = {"a": "it('a', (t) => t.assert.snapshot(1));"}
    lay_out(project, "node --test --test-update-snapshots", tests)
    assert only(run(workbench), "SNAPSHOT_WRITTEN")
