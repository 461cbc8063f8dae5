"""cargo inside the project's own command."""

import os
import threading

import pytest

from tests.runners.cargo.crates import PASSING, chain, crate, evidence, only, run_tests
from tests.runners.projects import counts, gaps, run, verdict, with_pytest
from tests.support import codes, wait_until
from workbench.core.response import Response
from workbench.proof.run_lock import one_run_at_a_time
from workbench.service.workbench import Call

pytestmark = pytest.mark.needs("cargo", "git", "make")

QUICK = "[lib]\ndoctest = false\n"
NEEDS_MODE = '#[test] fn mode() { std::env::var("MODE").unwrap(); }\n'


def make(project, *recipe):
    lines = "".join(f"\t{line}\n" for line in ("echo x >> starts.log", *recipe))
    project.write("Makefile", f"export MODE = test\n.PHONY: test\ntest:\n{lines}")
    project.write(".gitignore", "target\n.venv\n__pycache__\n*.log\nCargo.lock\n")


def test_it_runs_once_with_other_runners_and_is_narrowed(project, workbench):
    chain(project)
    project.write("other/src/lib.rs", NEEDS_MODE)
    project.write("py/pytest.ini", "")
    project.write("py/test_it.py", "def test_it():\n    assert 1\n")
    with_pytest(project, folder="py")
    make(project, "cargo test -q --workspace > out.log", "grep -q ok out.log", "cd py && pytest")
    project.commit()
    response = run(workbench)
    assert (counts(response), response.commands) == ((4, 0, 0), ["make test"])
    assert (verdict(workbench), evidence(workbench).data.state) == ("proven", "proven")
    assert (project.root / "starts.log").read_text() == "x\n"

    project.write("base/src/lib.rs", PASSING + "// more")
    response = run(workbench, affected=True, runner="cargo")
    assert (counts(response), response.data.verdict) == ((2, 0, 0), "proven")


def test_a_step_that_fails_is_not_mended_by_plain_cargo(project, workbench):
    crate(project, manifest=QUICK)
    make(project, "cargo test", "false")
    assert codes(run(workbench)) == ["RUNNER_FAILED"]
    assert run_tests(workbench).ok
    assert verdict(workbench) == "failed"


def test_what_it_leaves_out_is_named_and_not_proven_once_changed(project, workbench):
    chain(project)
    project.write("base/tests/slow.rs", "#[test] fn slow() { panic!() }")
    project.write("other/src/code.rs", "")
    project.write("other/src/lib.rs", PASSING + "mod code;")
    make(project, "cargo test --lib -p base", "cargo test -p app")
    project.commit()
    response = run(workbench)
    assert (counts(response), response.data.verdict) == ((2, 0, 0), "proven")
    assert gaps(response) == dict.fromkeys(["slow", "passes"], ("unknown", "warning"))
    project.write("other/src/code.rs", "no Rust")
    assert "`make test`" in only(run(workbench), "CODE_NOT_COMPILED").message
    assert verdict(workbench) == "not run"


def test_a_stale_binary_is_rebuilt(project, workbench):
    source = crate(project, manifest=QUICK)
    make(project, "cargo test")
    assert run(workbench).ok
    source.write_text("#[test] fn passes() { panic!() }")
    os.utime(source, (0, 0))
    assert counts(run(workbench)) == (0, 1, 0)


@pytest.mark.needs("cargo-nextest")
@pytest.mark.parametrize("command", ["", "cargo nextest run -P default -j 1 --retries 1"])
def test_nextest_gives_a_flaky_tests_reason_and_passes_over_no_target(project, workbench, command):
    flaky = '#[test] fn flaky() { assert!(std::env::var("NEXTEST_ATTEMPT").unwrap() == "2"); }'
    crate(project, source=flaky, manifest=QUICK + '[[test]]\nname = "own"\nharness = false\n')
    project.write(".config/nextest.toml", '[profile.default]\nretries = 1\nflaky-result = "fail"\n')
    project.write("tests/own.rs", "fn main() { assert!(std::env::args().len() > 1); }")
    if command:
        make(project, command)
    response = run(workbench)
    assert "flaky test" in response.data.failures[0].message
    told = [each.code for each in response.diagnostics if "own" in each.message.split("\n")[0]]
    assert told == ["TESTS_NOT_RUN" if command else "TESTS_FAILED"]


def test_the_rust_tools_wait_for_the_projects_lock(project, workbench):
    crate(project, manifest=QUICK)
    progress = []
    arguments = "rust_check", {"execute": True}, Call(progress=progress.append)
    thread = threading.Thread(target=workbench.call, args=arguments)

    def hold(context):
        with one_run_at_a_time(context, [project.root]):
            thread.start()
            wait_until(lambda: progress)
            return Response([each.message for each in progress], "")

    assert workbench.perform(hold).data == [f"Waiting for another run in {project.root.name}"]
    thread.join()
