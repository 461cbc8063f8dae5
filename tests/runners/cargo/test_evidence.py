import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.runners.cargo.crates import (
    FIXTURES,
    PASSING,
    chain,
    copy_case,
    crate,
    evidence,
    only,
    run_tests,
    validate,
)
from tests.support import codes
from tests.turns.support import use_hooks, use_settings
from workbench.core.folders import data_folder, make_private
from workbench.core.response import Response
from workbench.journal.database import journal_path
from workbench.journal.schema import MIGRATIONS
from workbench.runners.cargo import pane
from workbench.runners.cargo.workspace import rustup

pytestmark = pytest.mark.needs("cargo", "git")

EDITED = PASSING + "pub fn more() {}\n"


def stored_by_a_release(project, *records, steps=2):
    """Make the journal of a released format, with these cargo runs."""
    make_private(data_folder())
    with closing(sqlite3.connect(journal_path())) as connection, connection:
        for statement in (each for step in MIGRATIONS[:steps] for each in step):
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {steps}")
        connection.executemany(
            "INSERT INTO cargo_runs VALUES (NULL, ?, 's', 1.0, 'rust_test', ?)",
            [(str(project.root), each) for each in records],
        )


def dashboard(workbench):
    return workbench.perform(lambda context: Response(pane.dashboard_of(context, None), "")).data


def recorded(workbench):
    return dashboard(workbench).runs


def test_evidence_follows_the_content(project, workbench):
    source = crate(project)
    assert codes(evidence(workbench)) == ["NO_EVIDENCE"]
    assert not validate(workbench).attention
    assert evidence(workbench).data.state == "proven"

    project.write("py/__pycache__/other_runner.pyc", "")
    source.write_text(EDITED)
    assert only(evidence(workbench), "EVIDENCE_STALE").files == (str(source),)
    workbench.call("rust_check", {"execute": True})
    assert evidence(workbench).data.stale_files == [str(source)]
    source.write_text(PASSING)
    assert evidence(workbench).ok

    for name in ("README.md", "docs/guide.md", "LICENSE-MIT", ".github/workflows/ci.yml"):
        project.write(name, "words")
    assert evidence(workbench).ok
    for name in ("tests/new.rs", "tests/data/input.md", "data.json", ".cargo/config.toml"):
        added = project.write(name, "")
        assert evidence(workbench).data.stale_files == [str(added)]
        added.unlink()
    source.unlink()
    assert evidence(workbench).data.state == "stale"


def test_the_caller_cannot_vouch_for_a_run(project, workbench):
    crate(project)
    response = workbench.call("rust_completion_evidence", {"testsPassed": True})
    assert codes(response) == ["INVALID_ARGUMENT"]


def test_whatever_the_build_or_the_tests_read_counts(project, workbench):
    source = (
        '#![doc = include_str!("../../README.md")]\nmod hidden;\nmod linked;\n'
        '#[test] fn reads() { std::fs::read("GUIDE.md").unwrap(); }\n'
    )
    crate(project, "rust", source, '[dependencies]\nbeside = { path = "../beside" }\n')
    project.write(".gitignore", "hidden.rs\ntarget\n")
    inputs = [
        project.write(name, "") for name in ("README.md", "rust/GUIDE.md", "rust/src/hidden.rs")
    ]
    inputs += [
        crate(project, "beside"),
        project.root / "beside/Cargo.toml",
        project.write("real.rs", ""),
    ]
    (project.root / "rust/src/linked.rs").symlink_to("../../real.rs")
    assert not run_tests(workbench, path="rust").attention
    for path in inputs:
        original = path.read_text()
        path.write_text(original + "\n")
        stale = workbench.call("rust_completion_evidence", {"path": "rust"}).data.stale_files
        assert str(path) in stale
        path.write_text(original)
    assert workbench.call("rust_completion_evidence", {"path": "rust"}).ok


def test_a_source_that_every_run_rewrites_as_it_was_is_the_builds(project, workbench):
    edit = 'std::fs::write("src/lib.rs", include_str!("lib.rs")).unwrap()'
    crate(project, source=f"#[test] fn edits() {{ {edit}; }}\n")
    assert codes(run_tests(workbench)) == ["EVIDENCE_STALE"]
    assert codes(run_tests(workbench)) == []
    assert evidence(workbench).ok


def test_the_affected_crates_suffice_and_fewer_do_not(project, workbench):
    chain(project)
    project.commit()
    run_tests(workbench, targets=["base"])
    assert evidence(workbench).data.unproven == ["app", "other"]

    project.write("base/src/lib.rs", EDITED)
    run_tests(workbench, targets=["base"])
    assert evidence(workbench).data.unproven == ["app"]
    assert validate(workbench, affected=True).data.packages == ["app"]
    assert evidence(workbench).ok

    project.write("other/src/lib.rs", EDITED)
    assert evidence(workbench, "base/src/lib.rs").data.unproven == ["other"]


def test_a_failure_stands_until_it_is_mended(project, workbench):
    chain(project)
    project.write("app/src/lib.rs", "#[test] fn fails() { panic!() }\n" + PASSING)
    run_tests(workbench)
    assert run_tests(workbench, extraArgs=["passes"]).ok
    assert codes(evidence(workbench, "other/src/lib.rs")) == ["NO_EVIDENCE", "TESTS_FAILED"]
    project.write("app/src/lib.rs", PASSING)
    run_tests(workbench, targets=["app"])
    assert evidence(workbench).ok


def test_a_gap_in_a_changed_file_blocks_until_another_run_closes_it(project, workbench):
    copy_case("feature_gated_tests", project)
    project.commit()
    run_tests(workbench)
    assert only(evidence(workbench), "TESTS_NOT_RUN").severity == "warning"

    project.write("tests/extra.rs", '#![cfg(feature = "extra")]\n' + PASSING)
    project.write("tests/plain.rs", '#![cfg(not(feature = "extra"))]\n' + PASSING)
    assert only(run_tests(workbench), "TESTS_NOT_RUN").severity == "error"
    assert only(evidence(workbench), "TESTS_NOT_RUN").severity == "error"
    assert not run_tests(workbench, features=["extra"]).attention
    assert not evidence(workbench).attention


def test_a_run_without_doctests_or_default_features_is_partial(project, workbench):
    crate(project, manifest='[features]\ndefault = ["std"]\nstd = []\n')
    assert run_tests(workbench, features="none").ok
    assert run_tests(workbench, docTests=False).ok
    assert "doctests" in only(evidence(workbench), "NO_EVIDENCE").message
    run_tests(workbench, extraArgs=["--doc"])
    assert evidence(workbench).ok


@pytest.mark.needs("rustup")
def test_another_toolchain_voids_the_evidence(project, workbench, monkeypatch):
    crate(project)
    run_tests(workbench)
    monkeypatch.setenv("RUSTUP_TOOLCHAIN", "1.61.0")
    assert "toolchain changed" in only(evidence(workbench), "EVIDENCE_STALE").message


def stop_after(turns, *names):
    turns.begin()
    for name in names:
        path = turns.project.root / name
        turns.edit(name, (path.read_text() if path.exists() else "") + "// more\n")
    return codes(turns.end())


def test_the_gate_asks_for_evidence_only_after_a_rust_change(project, workbench, turns):
    use_settings("[cargo]\ncompletion_gate = true\n")
    crate(project, "rust")
    crate(project, "rust/tests/fixtures/case")
    project.commit()
    assert stop_after(turns, "notes.js", "x.rs") == []
    assert stop_after(turns, "rust/tests/fixtures/case/src/lib.rs") == ["NO_EVIDENCE"]
    run_tests(workbench)
    assert codes(turns.end()) == []


@pytest.mark.needs("cargo-fmt")
def test_the_gate_renews_evidence_that_only_a_formatter_voided(project, workbench, turns):
    use_settings("[cargo]\ncompletion_gate = true\n[hooks]\naudit = 'off'\n")
    chain(project)
    use_hooks(project, {"onStop": {"*.rs": "cargo fmt -p base"}})
    project.commit()
    turns.edit("base/src/lib.rs", "#[test] fn   passes( ) {}")
    run_tests(workbench)
    assert codes(turns.end()) == []
    assert recorded(workbench)[0].record.report.packages == ["app", "base"]

    turns.edit("base/src/lib.rs", "#[test] fn   passes( ) { panic!() }")
    turns.edit("other/src/lib.rs", EDITED)
    assert codes(turns.end()) == ["EVIDENCE_STALE"]
    turns.edit("other/src/lib.rs", PASSING)
    turns.edit("base/src/lib.rs", "#[test] fn   passes( ) { panic!() }")
    assert "TESTS_FAILED" in codes(turns.end())


def test_the_pane_reads_runs_without_starting_cargo(project, workbench, monkeypatch):
    copy_case("required_features", project)
    project.commit()
    run_tests(workbench)
    started = []
    real = subprocess.Popen.__init__
    monkeypatch.setattr(
        "subprocess.Popen.__init__",
        lambda self, argv, **kw: started.append(argv[0]) or real(self, argv, **kw),
    )
    (info,) = dashboard(workbench).workspaces
    verdict = workbench.call("rust_completion_evidence", {"path": info.path}).data
    (run,) = recorded(workbench)
    assert (verdict.state, verdict.latest_run) == ("proven", run.id)
    (member,) = run.record.report.members
    assert (member.unit.passed, member.integration.not_run) == (1, 1)
    assert {os.path.basename(program) for program in started} == {"git"}


def test_a_format_1_record_opens_whole(project, workbench):
    crate(project)
    text = (FIXTURES / "run-format-1.json").read_text()
    with_more = json.dumps(json.loads(text) | {"addedLater": True})
    stored_by_a_release(project, "{}", text, with_more)
    newest, sample = recorded(workbench)
    assert newest.record.report == sample.record.report
    assert (sample.ok, sample.record.report.passed, sample.record.report.failed) == (False, 1, 1)
    assert [(each.code, each.test) for each in sample.record.diagnostics] == [
        ("TESTS_FAILED", "fails"),
        ("TESTS_NOT_RUN", "gated"),
    ]
    assert sample.record.report.not_run[0].reason == "feature"
    assert evidence(workbench).data.state == "stale"


def test_files_that_git_knows_count_though_the_walk_skips_them(project, workbench):
    crate(project)
    data = [project.write(f"tests/data/{name}", "old") for name in ("searchless.txt", "kept.log")]
    link = project.root / "current"
    link.symlink_to("Cargo.toml")
    project.commit()
    project.write(".ignore", "searchless.txt\n")
    project.write(".gitignore", "target\n*.log\n")
    run_tests(workbench)
    assert evidence(workbench).ok
    for path in data:
        path.write_text("new")
    link.unlink()
    link.symlink_to("src/lib.rs")
    assert evidence(workbench).data.stale_files == sorted(map(str, [*data, link]))


def test_a_changed_crate_that_is_no_member_needs_its_own_evidence(project, workbench):
    project.write("Cargo.toml", '[workspace]\nmembers = ["app"]\nexclude = ["side"]\n')
    project.write(".gitignore", "target\nCargo.lock\n")
    crate(project, "app", manifest='[dependencies]\nside = { path = "../side" }\n')
    side = crate(project, "side")
    project.commit()
    assert not run_tests(workbench).attention
    side.write_text(EDITED)
    assert only(run_tests(workbench), "TESTS_NOT_RUN").severity == "warning"
    assert only(evidence(workbench), "TESTS_NOT_RUN").severity == "error"
    run_tests(workbench, path="side")
    assert evidence(workbench).ok

    crate(project, "forgotten")
    run_tests(workbench)
    assert "`members`" in only(evidence(workbench), "TESTS_NOT_RUN").message


@pytest.mark.parametrize(
    ("name", "mark", "flags"),
    [
        ("examples/demo.rs", "", ["--all-targets"]),
        ("tests/slow.rs", "#[ignore]", ["--", "--include-ignored"]),
    ],
)
def test_a_pass_that_skips_the_failing_test_does_not_clear_it(
    project, workbench, monkeypatch, name, mark, flags
):
    crate(project)
    project.write(name, f'fn main() {{}} #[test] {mark} fn t() {{ std::env::var("UP").unwrap(); }}')
    assert not run_tests(workbench, extraArgs=flags).ok
    assert run_tests(workbench).ok
    assert flags[-1] in evidence(workbench).data.reason
    monkeypatch.setenv("UP", "1")
    run_tests(workbench, extraArgs=flags)
    assert evidence(workbench).ok


def test_a_build_that_leaves_a_test_out_does_not_close_its_gap(project, workbench):
    gated = '#[cfg(all(feature = "x", debug_assertions))] #[test] fn gated() {}'
    crate(project, source=PASSING + gated, manifest="[features]\nx = []\n")
    run_tests(workbench, extraArgs=["--release"])
    assert only(run_tests(workbench), "TESTS_NOT_RUN").severity == "warning"


def test_prose_counts_in_a_folder_that_a_test_lists(project, workbench):
    crate(project, source='#[test] fn lists() { std::fs::read_dir("specs").unwrap(); }')
    spec = project.write("specs/one.md", "old")
    run_tests(workbench)
    project.write("docs/other.md", "words")
    assert evidence(workbench).ok
    spec.write_text("new")
    assert evidence(workbench).data.stale_files == [str(spec)]


def test_a_pass_with_other_features_does_not_clear_a_failure(project, workbench):
    failing = '#[test] fn plain() { assert!(!cfg!(feature = "x")); }'
    crate(project, source=failing, manifest="[features]\nx = []\n")
    assert not run_tests(workbench, features=["x"]).ok
    assert run_tests(workbench).ok
    verdict = evidence(workbench).data
    assert (verdict.state, "--features=x" in verdict.reason) == ("failed", True)


@pytest.mark.parametrize("steps", [1, 2])
def test_a_pass_that_the_first_release_recorded_still_counts(project, workbench, steps):
    sample = json.loads((FIXTURES / "proven-format-1.json").read_text())
    for name, text in sample["files"].items():
        project.write(name, text)
    record = sample["record"] | {"compiler": rustup.choose(project.root).identity()}
    text = json.dumps(record).replace("/project", str(project.root))
    stored_by_a_release(project, text, steps=steps)
    assert workbench.call("evidence", {}).data.verdict == "proven"
    response = evidence(workbench)
    assert response.data.state == "proven"
    assert "feature `x` is off" in only(response, "TESTS_NOT_RUN").message
    project.write("src/lib.rs", EDITED)
    assert evidence(workbench).data.state == "stale"
