import os
import shlex
import threading

import pytest

from tests.runners.cargo.crates import (
    PASSING,
    cargo,
    chain,
    crate,
    evidence,
    only,
    run_tests,
    time_out_once_written,
    validate,
)
from tests.support import codes, is_running, wait_until
from workbench.core.cancel import CancelToken
from workbench.service.workbench import Call

pytestmark = pytest.mark.needs("cargo")

FAILING = """\
/// ```
/// assert_eq!(solo::two(), 3);
/// ```
pub fn two() -> u8 { 2 }
#[test] fn passes() {}
#[test] fn differs() { assert_eq!(two(), 3, "not three"); }
#[test] fn returns_error() -> Result<(), String> { Err("no luck".into()) }
#[test] fn panics_in_std() { (0..2).step_by(0).count(); }
"""
HANGING = """\
#[test] fn hangs() {
    std::fs::write("target/pid", std::process::id().to_string()).unwrap();
    loop { std::thread::park(); }
}
"""


def test_each_failure_has_its_place_message_and_a_rerun_that_works(project, workbench, monkeypatch):
    monkeypatch.setenv("RUST_BACKTRACE", "1")
    source = crate(project, source=FAILING)
    response = run_tests(workbench)
    failures = {each.test: each for each in response.diagnostics}
    assert {name: (each.path, each.line) for name, each in failures.items()} == {
        "differs": (str(source), 6),
        "returns_error": (str(source), 7),
        "panics_in_std": (str(source), 8),
        "src/lib.rs - two (line 1)": (str(source), 1),
    }
    assert "not three" in failures["differs"].message
    assert "no luck" in failures["returns_error"].message
    assert not any("/rustc/" in each.message for each in failures.values())
    for name in ("differs", "src/lib.rs - two (line 1)"):
        assert "0 passed; 1 failed" in cargo(project, *shlex.split(failures[name].rerun)[1:]).stdout

    again = run_tests(workbench, failedOnly=True)
    assert (again.data.passed, again.data.failed, again.data.filtered_out) == (0, 4, 1)


def test_a_filter_is_partial_and_one_that_matches_nothing_is_an_error(project, workbench):
    crate(project, source=PASSING + "#[test] fn other() {}")
    assert only(run_tests(workbench, extraArgs=["nosuch"]), "ZERO_TESTS_RUN").severity == "error"
    for flags in (["--no-run"], ["--", "--list"], ["--", "--ignored"]):
        assert "ZERO_TESTS_RUN" in codes(run_tests(workbench, extraArgs=flags))
    narrowed = run_tests(workbench, extraArgs=["passes"])
    assert (narrowed.data.passed, narrowed.attention) == (1, False)
    assert codes(evidence(workbench)) == ["NO_EVIDENCE"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"targets": ["slo"]},
        {"features": ["nosuch"]},
        {"extraArgs": ["--nosuch"]},
        {"extraArgs": ["--", "--nosuch"]},
        {"extraArgs": ["--manifest-path", "elsewhere/Cargo.toml"]},
        {"failedOnly": True},
    ],
)
def test_a_refused_request_is_not_recorded_as_a_failure(project, workbench, arguments):
    crate(project)
    assert codes(run_tests(workbench, **arguments)) == ["INVALID_ARGUMENT"]
    assert evidence(workbench).data.state == "not run"


def test_previews_build_nothing_and_a_build_needs_confirmation(project, workbench):
    crate(project)
    for tool in ("rust_test", "rust_check", "rust_build", "rust_validation_bundle"):
        response = workbench.call(tool, {})
        assert (codes(response), response.ok) == (["PREVIEW_ONLY"], False)
        assert response.commands
    assert "CONFIRMATION_REQUIRED" in codes(workbench.call("rust_build", {"execute": True}))
    assert sorted(os.listdir(project.root)) == ["Cargo.toml", "src"]
    assert workbench.call("rust_build", {"execute": True, "confirm": True}).ok
    assert (project.root / "target/debug/libsolo.rlib").exists()
    assert codes(evidence(workbench)) == ["NO_EVIDENCE"]


def test_a_compile_error_is_given_once_with_code_place_and_suggestion(project, workbench):
    source = 'pub fn a() -> String { "é" }\npub fn b() { assert_eq!(1u8, "x"); }\n'
    path = crate(project, source=source)
    response = workbench.call("rust_check", {"execute": True, "allTargets": True})
    found = sorted(response.diagnostics, key=lambda each: each.line)
    assert [(each.path, each.line) for each in found] == [(str(path), 1), (str(path), 2)]
    assert (found[0].error_code, found[0].column, found[0].package) == ("E0308", 24, "solo")
    assert ".to_string()" in found[0].suggestion


def test_a_failing_build_script_is_explained(project, workbench):
    crate(project)
    project.write("build.rs", 'fn main() { panic!("no protoc here") }')
    assert "no protoc here" in only(run_tests(workbench), "COMPILE_FAILED").message


def test_a_crash_names_its_target_and_hides_no_later_crate(project, workbench):
    chain(project)
    project.write("app/src/lib.rs", "#[test] fn aborts() { std::process::abort() }")
    response = run_tests(workbench)
    crash = only(response, "INCOMPLETE_TEST_OUTPUT")
    assert crash.package == "app"
    assert "SIGABRT" in crash.message
    assert "aborts" in crash.message
    assert response.data.passed == 2


def test_a_hung_test_is_named_and_ended(project, workbench, monkeypatch):
    crate(project, source=HANGING)
    time_out_once_written(monkeypatch, project.root / "target/pid")
    response = run_tests(workbench)
    assert "TIMEOUT" in codes(response)
    assert "No result came for hangs" in only(response, "INCOMPLETE_TEST_OUTPUT").message
    wait_until(lambda: not is_running((project.root / "target/pid").read_text()))
    assert evidence(workbench).data.state == "failed"


def test_the_bundle_streams_its_steps_and_can_be_cancelled(project, workbench):
    crate(project, source=HANGING)
    token, progress, answers = CancelToken(), [], []
    call = Call(cancel=token, progress=progress.append)
    thread = threading.Thread(
        target=lambda: answers.append(
            workbench.call("rust_validation_bundle", {"execute": True}, call)
        )
    )
    thread.start()
    pid = project.root / "target/pid"
    try:
        wait_until(lambda: pid.exists() and pid.read_text())
    finally:
        token.cancel()
        thread.join()
    assert codes(answers[0]) == ["CANCELLED"]
    wait_until(lambda: not is_running(pid.read_text()))
    steps = dict.fromkeys(
        (each.message.partition(":")[0], each.done, each.total) for each in progress
    )
    assert list(steps) == [("lockfile", 0, 4), ("check", 1, 4), ("test", 2, 4)]
    assert evidence(workbench).data.state == "not run"


@pytest.mark.parametrize("ending", ["\\n", ""])
def test_endless_output_is_stopped(project, workbench, monkeypatch, ending):
    source = f"""use std::io::*; #[test] fn floods() {{
        let (mut out, text) = (stdout(), "x".repeat(65536) + "{ending}");
        for round in 0.. {{
            out.write_all(text.as_bytes()).unwrap();
            if round == 1000 {{ std::fs::write("target/flooding", "yes").unwrap(); }}
        }}
    }}"""
    crate(project, source=source)
    if not ending:
        time_out_once_written(monkeypatch, project.root / "target/flooding")
    response = run_tests(workbench)
    assert "INCOMPLETE_TEST_OUTPUT" in codes(response)
    assert ("TIMEOUT" in codes(response)) == (not ending)
    assert len(workbench.text("rust_test", response)) < 10_000


def test_all_targets_keeps_the_doctests(project, workbench):
    crate(project, source="/// ```\n/// assert!(true);\n/// ```\npub fn f() {}\n")
    project.write("examples/demo.rs", "fn main() {}\n" + PASSING)
    response = run_tests(workbench, allTargets=True)
    assert (response.data.passed, response.attention) == (2, False)
    assert evidence(workbench).ok


def test_drift_stops_a_run_and_leaves_the_lockfile(project, workbench):
    crate(project)
    cargo(project, "generate-lockfile")
    locked = (project.root / "Cargo.lock").read_text()
    crate(project, name="renamed")
    assert codes(run_tests(workbench)) == ["LOCKFILE_DRIFT"]
    steps = validate(workbench).data.steps
    assert [step.status for step in steps] == ["failed", "skipped", "skipped", "skipped"]
    assert (project.root / "Cargo.lock").read_text() == locked


def test_a_lockfile_that_git_ignores_is_cargos_to_update(project, workbench):
    chain(project)
    project.write(".gitignore", "target\nCargo.lock\n")
    project.commit()
    assert run_tests(workbench).ok
    manifest = project.root / "other/Cargo.toml"
    manifest.write_text(manifest.read_text().replace("0.1.0", "0.2.0"))
    assert only(workbench.call("rust_project_inspect", {}), "LOCKFILE_DRIFT").severity == "info"
    response = workbench.call("test", {"affected": True, "execute": True})
    assert (codes(response), response.data.verdict) == ([], "proven")
    assert "0.2.0" in (project.root / "Cargo.lock").read_text()


@pytest.mark.needs("cargo-clippy", "cargo-fmt")
def test_declared_gates_run_and_count_as_evidence(project, workbench):
    lints = '[lints.clippy]\nneedless_return = "deny"\n'
    crate(project, source="pub fn two() -> u8 { return 2; }\n" + PASSING, manifest=lints)
    project.write("rustfmt.toml", "")
    assert validate(workbench, quality=False).ok
    assert "clippy" in only(evidence(workbench), "NO_EVIDENCE").message

    failed = [
        each for each in validate(workbench).diagnostics if each.code == "QUALITY_GATE_FAILED"
    ]
    assert [(f.error_code, f.line) for f in failed] == [("clippy::needless_return", 1), (None, 1)]
    assert evidence(workbench).data.state == "failed"

    project.write("src/lib.rs", "pub fn two() -> u8 {\n    2\n}\n" + PASSING)
    assert [step.status for step in validate(workbench).data.steps] == ["passed"] * 6
    assert evidence(workbench).ok


def test_a_run_that_starts_no_binary_says_why_and_no_more(project, workbench):
    crate(project)
    response = run_tests(workbench, extraArgs=["--no-run"])
    assert "--no-run" in only(response, "ZERO_TESTS_RUN").message
    assert len(response.diagnostics) == 1

    crate(project, manifest='rust-version = "1.999"\n')
    project.write("tests/it.rs", "")
    assert only(run_tests(workbench), "MSRV_UNSATISFIED").message.count("requires rustc") == 1
