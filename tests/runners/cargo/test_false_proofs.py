"""Changes that a green `cargo test` says nothing about, and failures that hide their cause."""

import os
import time

import pytest

from tests.runners.cargo.crates import (
    PASSING,
    cargo,
    chain,
    crate,
    evidence,
    only,
    run_tests,
    validate,
)
from tests.runners.projects import counts, run
from tests.support import codes
from workbench.core.folders import cache_folder
from workbench.files import cache
from workbench.proof.results import TestProgress
from workbench.service.workbench import Call

pytestmark = pytest.mark.needs("cargo", "git")

QUICK = "[lib]\ndoctest = false\n"


def test_a_member_that_reaches_a_crate_through_a_patch_is_affected(project, workbench):
    members = '[workspace]\nmembers = ["base", "by_path", "by_patch", "other"]\n'
    project.write("Cargo.toml", members + '[patch.crates-io]\nbase = { path = "base" }\n')
    crate(project, "base")
    crate(project, "other")
    crate(project, "by_path", manifest='[dependencies]\nbase = { path = "../base" }\n')
    crate(project, "by_patch", manifest='[dependencies]\nbase = "0.1"\n')
    for _ in ("without a lockfile", "with one"):
        selected = workbench.call("rust_test_select", {"changedPaths": ["base/src/lib.rs"]})
        assert selected.data.packages == ["base", "by_patch", "by_path"]
        assert cargo(project, "generate-lockfile").returncode == 0


@pytest.mark.parametrize("name", ["src/extra.rs", "src/lib.rs"])
def test_changed_code_whose_feature_is_off_is_not_proven(project, workbench, name):
    gated = '#[cfg(feature = "extra")] mod extra;\n#[cfg(feature = "extra")] fn f() -> u8 { 1 }\n'
    crate(project, source=PASSING + gated, manifest=QUICK + "[features]\nextra = []\n")
    project.write("src/extra.rs", "pub fn g() -> u8 { 1 }\n")
    project.write(".gitignore", "target\nCargo.lock\n")
    project.commit()
    path = project.root / name
    path.write_text(path.read_text().replace("{ 1 }", "{ 2 }"))
    assert "`extra` is off" in only(validate(workbench), "CODE_NOT_COMPILED").message
    assert only(evidence(workbench), "CODE_NOT_COMPILED").path == str(path)
    assert evidence(workbench).data.state == "not run"
    run_tests(workbench, features=["extra"])
    assert codes(evidence(workbench)) == []


@pytest.mark.parametrize(("link", "severity"), [("", "info"), ("mod extra;\n", "error")])
def test_an_edit_to_an_unreached_file_is_an_error_if_it_was_reached_before(
    project, workbench, link, severity
):
    source = crate(project, source=PASSING + link, manifest=QUICK)
    project.write("src/extra.rs", "pub fn old() {}\n")
    project.write(".gitignore", "target\nCargo.lock\n")
    project.commit()
    source.write_text(PASSING + "\n")
    project.write("src/extra.rs", "pub fn new() {}\n")
    run_tests(workbench)
    assert only(evidence(workbench), "CODE_NOT_COMPILED").severity == severity


def test_other_changes_beside_code_that_is_off_are_proven(project, workbench):
    gated = '#[cfg(feature = "extra")] fn f() {}\n#[cfg(not(test))] fn g() { 1; }\n'
    source = crate(project, source=PASSING + gated, manifest=QUICK + "[features]\nextra = []\n")
    project.write(".gitignore", "target\nCargo.lock\n")
    project.commit()
    source.write_text(source.read_text().replace("1;", "2;") + "#[cfg(windows)] fn w() {}\n")
    run_tests(workbench)
    assert only(evidence(workbench), "CODE_NOT_COMPILED").severity == "info"
    assert evidence(workbench).ok

    project.write("src/forgotten.rs", "pub fn f() -> u8 { true }\n")
    run_tests(workbench)
    assert not evidence(workbench).ok


@pytest.mark.parametrize("replacement", ["", "#[cfg(any())] mod tests;"])
def test_tests_whose_mod_was_dropped_block(project, workbench, replacement):
    crate(project, source=PASSING + "mod tests;", manifest=QUICK)
    project.write("src/tests.rs", "#[test] fn lost() {}")
    project.write("src/old.rs", "#[test] fn long_lost() {}")
    project.write(".gitignore", "target\nCargo.lock\n")
    project.commit()
    project.write("src/lib.rs", PASSING + replacement)
    not_run = run_tests(workbench).data.not_run
    assert {gap.name.split("::")[-1]: gap.severity for gap in not_run} == {
        "lost": "error",
        "long_lost": "warning",
    }
    assert evidence(workbench).data.state == "not run"


def test_an_affected_crate_without_tests_passes_and_says_so(project, workbench):
    chain(project)
    project.write("other/src/lib.rs", "")
    cargo(project, "generate-lockfile")
    project.commit()
    project.write("other/src/lib.rs", "pub fn more() {}\n")
    response = validate(workbench, affected=True)
    assert (response.data.packages, response.attention) == (["other"], False)
    assert "no tests" in only(response, "SCOPE_INCOMPLETE").message
    assert evidence(workbench).ok


NEEDS_A_PROCESS_EACH = """\
//! ```
//! assert!(true);
//! ```
static USED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
fn first() { assert!(!USED.swap(true, std::sync::atomic::Ordering::SeqCst)); }
#[test] fn one() { first() }
#[test] fn two() { first() }
#[test] #[ignore] fn slow() {}
"""


@pytest.mark.needs("cargo-nextest")
def test_nextest_runs_the_binaries_and_cargo_the_doctests(project, workbench):
    source = crate(project, source=NEEDS_A_PROCESS_EACH)
    project.write(".config/nextest.toml", "[profile.default]\nretries = 1\n")
    response = validate(workbench)
    assert (response.data.passed, response.data.ignored, response.attention) == (3, 1, False)
    assert evidence(workbench).ok

    source.write_text(NEEDS_A_PROCESS_EACH + '#[test] fn bad() { panic!("no luck") }\n')
    pasted = cargo(project, "nextest", "run").stderr
    for answer in (
        run_tests(workbench),
        run_tests(workbench, failedOnly=True),
        workbench.call("rust_failure_diagnose", {"output": pasted}),
    ):
        failure = only(answer, "TESTS_FAILED")
        assert (failure.test, failure.path, failure.line) == ("bad", str(source), 9)
        assert "no luck" in failure.message


def test_a_failure_brings_what_it_printed_and_is_not_hidden_by_what_it_wrote(project, workbench):
    source = """
        #[test] fn snapshot() {
            println!("-old line\\n+new line");
            std::fs::write("src/a.snap.new", std::process::id().to_string()).unwrap();
            panic!("snapshot assertion failed");
        }
        #[test] fn compile_cases() {
            use std::io::Write;
            std::io::stderr().write_all(b"EXPECTED: this\\nACTUAL: that\\n").unwrap();
            panic!("1 of 1 tests failed");
        }"""
    crate(project, source=source, manifest=QUICK)
    for _ in ("the file is new", "it is rewritten"):
        failures = {each.test: each.message for each in run_tests(workbench).diagnostics}
        assert "+new line" in failures["snapshot"]
        assert "ACTUAL: that" in failures["compile_cases"]
        assert evidence(workbench).data.state == "failed"


def test_the_general_tools_cover_cargo(project, workbench):
    chain(project)
    cargo(project, "generate-lockfile")
    project.commit()
    progress = []
    response = workbench.call("test", {"execute": True}, Call(progress=progress.append))
    assert (counts(response), response.data.verdict, response.attention) == (
        (3, 0, 0),
        "proven",
        False,
    )
    assert sum(len(each.results) for each in progress if isinstance(each, TestProgress)) == 3

    source = project.write("base/src/lib.rs", PASSING + '#[test] fn bad() { panic!("no luck") }')
    assert workbench.call("evidence", {}).data.verdict == "stale"
    response = run(workbench, affected=True)
    (failure,) = response.data.failures
    assert (counts(response), failure.path, failure.line) == ((2, 1, 0), str(source), 3)
    assert failure.message.startswith("no luck")
    assert counts(run(workbench, failed=True)) == (0, 1, 0)
    project.write("base/src/lib.rs", PASSING + "// mended")
    assert (
        run(workbench, affected=True).data.verdict,
        workbench.call("evidence", {}).data.basis,
    ) == ("proven", "affected")


def test_caches_that_no_project_uses_are_removed(project):
    cache.save(project.root, "used", {"a": 1})
    cache.save(project.root, "unused", {"a": 1})
    (cache_folder() / "cargo").mkdir()
    (cache_folder() / "cargo/0123.hashes").touch()
    for path in cache_folder().rglob("*"):
        os.utime(path, (time.time() - 40 * 86_400,) * 2)
    assert cache.load(project.root, "used", int) == {"a": 1}
    cache.save(project.root, "new", {})
    assert sorted(path.suffix for path in cache_folder().rglob("*.*")) == [".new", ".used"]
