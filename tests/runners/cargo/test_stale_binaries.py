"""cargo alone reruns the old, passing binary in each of these."""

import os
import shutil

import pytest

from tests.runners.cargo.crates import cargo, chain, crate, run_tests
from tests.support import Project, codes
from workbench.service.workbench import Workbench

pytestmark = pytest.mark.needs("cargo")

GOOD = "pub fn two() -> u8 { 2 }\n#[test] fn is_two() { assert_eq!(two(), 2); }\n"
BAD = GOOD.replace("{ 2 }", "{ 3 }")


def write_with_old_time(path, text):
    status = path.stat()
    path.write_text(text)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("built_by", ["workbench", "cargo"])
def test_a_source_with_an_old_time_is_rebuilt(project, workbench, built_by):
    source = crate(project, source=GOOD)
    assert (
        run_tests(workbench).ok
        if built_by == "workbench"
        else not cargo(project, "test").returncode
    )
    write_with_old_time(source, BAD)
    assert cargo(project, "test", "--lib").returncode == 0
    assert codes(run_tests(workbench)) == ["TESTS_FAILED", "STALE_BINARY_REBUILT"]


def test_a_dependency_is_rebuilt_for_the_member_that_is_tested(project, workbench):
    chain(project)
    base = project.write("base/src/lib.rs", GOOD)
    project.write("app/src/lib.rs", "#[test] fn uses() { assert_eq!(base::two(), 2); }")
    assert run_tests(workbench, targets=["app"], extraArgs=["--release"]).ok
    write_with_old_time(base, BAD)
    assert "TESTS_FAILED" in codes(run_tests(workbench, targets=["app"], extraArgs=["--release"]))


def test_a_program_that_a_test_starts_is_rebuilt(project, workbench):
    crate(project)
    main = project.write("src/main.rs", "fn main() { std::process::exit(0) }")
    project.write(
        "Cargo.toml",
        (project.root / "Cargo.toml").read_text() + '[[bin]]\nname = "solo"\ntest = false\n',
    )
    run = 'std::process::Command::new(env!("CARGO_BIN_EXE_solo")).status().unwrap()'
    project.write("tests/cli.rs", f"#[test] fn exits() {{ assert!({run}.success()); }}")
    assert run_tests(workbench).ok
    write_with_old_time(main, "fn main() { std::process::exit(1) }")
    assert "TESTS_FAILED" in codes(run_tests(workbench))


def test_a_folder_moved_into_place_is_rebuilt(project, workbench):
    crate(project, source=GOOD)
    project.write("spare/lib.rs", BAD)
    cargo(project, "test")
    shutil.rmtree(project.root / "src")
    (project.root / "spare").rename(project.root / "src")
    assert "TESTS_FAILED" in codes(run_tests(workbench))


@pytest.mark.parametrize("watch", ['println!("cargo:rerun-if-changed=value.txt");', ""])
def test_a_build_scripts_input_counts(project, workbench, watch):
    crate(project, source='#[test] fn is_two() { assert_eq!(env!("VALUE"), "2"); }')
    value = project.write("value.txt", "2")
    read = 'std::fs::read_to_string("value.txt").unwrap()'
    project.write(
        "build.rs", f'fn main() {{ {watch} println!("cargo:rustc-env=VALUE={{}}", {read}); }}'
    )
    assert run_tests(workbench).ok
    assert codes(run_tests(workbench)) == []
    write_with_old_time(value, "3")
    assert "TESTS_FAILED" in codes(run_tests(workbench))


def test_a_target_folder_shared_with_another_checkout(project, tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "shared"))
    other = Project(project.root.with_name("project2"))
    crate(project, source=BAD)
    crate(other, source=GOOD)
    cargo(other, "test")
    with Workbench([other.root]) as workbench:
        assert codes(run_tests(workbench)) == []
    with Workbench([project.root]) as workbench:
        assert "TESTS_FAILED" in codes(run_tests(workbench))


def test_ordinary_edits_and_builds_cause_no_cleaning(project, workbench):
    source = crate(project, source=GOOD)
    cargo(project, "test")
    assert codes(run_tests(workbench)) == []
    source.write_text(GOOD + "// more\n")
    assert codes(run_tests(workbench)) == []
    source.chmod(0o600)
    assert codes(run_tests(workbench)) == []
