"""The tools that only read: environment, inspect, select, diagnose and the TDD checkpoint."""

import json
import os

import pytest

from tests.runners.cargo.crates import PASSING, cargo, chain, crate, only
from tests.support import codes

pytestmark = pytest.mark.needs("cargo", "git")

READERS = {
    "rust_environment": {},
    "rust_project_inspect": {"scanUnusedDependencies": True},
    "rust_test_select": {},
    "rust_tdd_checkpoint": {"changedPaths": ["src/lib.rs"]},
    "rust_completion_evidence": {},
    "rust_test": {},
    "rust_validation_bundle": {},
}


def offered(workbench):
    tools = workbench.call("tools", {"forModel": True}).data.tools
    return [tool.name for tool in tools if tool.name.startswith("rust_")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".cargo/config.toml", '[build]\nrustc = "tools/bin/rustc"'),
        (".cargo/config.toml", '[build]\nrustc-wrapper = "tools/bin/rustc"'),
        (".cargo/config", '[build]\nrustc-workspace-wrapper = "tools/bin/rustc"'),
        ("rust-toolchain.toml", '[toolchain]\npath = "{root}/tools"'),
        ("rust-toolchain", "{root}/tools"),
    ],
)
def test_reading_runs_nothing_from_the_folder(project, workbench, name, text):
    crate(project)
    cargo(project, "generate-lockfile")
    for program in ("rustc", "cargo"):
        project.write(f"tools/bin/{program}", f"#!/bin/sh\ntouch '{project.root}/ran'\n").chmod(
            0o755
        )
    project.write(name, text.replace("{root}", str(project.root)))
    for tool, arguments in READERS.items():
        assert workbench.call(tool, arguments).data is not None
    assert not (project.root / "ran").exists()


def test_reading_writes_nothing_and_a_missing_lockfile_is_info(project, workbench):
    crate(project)
    responses = {tool: workbench.call(tool, arguments) for tool, arguments in READERS.items()}
    assert only(responses["rust_project_inspect"], "LOCKFILE_MISSING").severity == "info"
    assert sorted(os.listdir(project.root)) == ["Cargo.toml", "src"]


def test_vendored_sources_resolve_and_unfetched_ones_still_show_drift(project, workbench):
    crate(project, manifest='[dependencies]\nkept = "0.1"\n')
    crate(project, "vendor/kept")
    project.write("vendor/kept/.cargo-checksum.json", '{"files": {}}')
    config = '[source.crates-io]\nreplace-with = "here"\n[source.here]\ndirectory = "vendor"\n'
    project.write(".cargo/config.toml", config)
    cargo(project, "generate-lockfile")
    response = workbench.call("rust_project_inspect", {})
    assert (response.data.dependency_sources, response.diagnostics) == ({"registry": 1}, [])

    crate(project, manifest='[dependencies]\nkept = "0.1"\nadded = "1"\n')
    assert codes(workbench.call("rust_project_inspect", {})) == [
        "LOCKFILE_DRIFT",
        "DEPENDENCIES_UNRESOLVED",
    ]


@pytest.mark.needs("rustup")
@pytest.mark.parametrize("text", ['\ufeff[toolchain]\r\nchannel = "1.61.0"\r\n', "1.61.0\r\n"])
def test_no_process_starts_for_an_absent_toolchain(project, workbench, monkeypatch, text):
    crate(project)
    project.write("rust-toolchain", text)
    monkeypatch.delattr("subprocess.Popen")
    assert workbench.call("rust_environment", {}).data.would_download
    for tool, arguments in (("rust_project_inspect", {}), ("rust_test", {"execute": True})):
        assert codes(workbench.call(tool, arguments)) == ["TOOLCHAIN_NOT_INSTALLED"]


@pytest.mark.needs("rustup")
def test_what_defeats_a_toolchain_file_is_named(project, workbench, monkeypatch):
    active = workbench.call("rust_environment", {}).data.toolchain
    file = project.write(
        "rust-toolchain.toml", f'[toolchain]\nchannel = "{active}"\ntargets = ["no-such"]'
    )
    assert (
        "rust-std-no-such"
        in only(workbench.call("rust_environment", {}), "TOOLCHAIN_NOT_INSTALLED").message
    )
    file.write_text("")
    assert codes(workbench.call("rust_environment", {})) == ["TOOLCHAIN_FILE_INVALID"]
    file.write_text('[toolchain]\nchannel = "1.61.0"')
    monkeypatch.setenv("RUSTUP_TOOLCHAIN", active)
    assert (
        "RUSTUP_TOOLCHAIN"
        in only(workbench.call("rust_environment", {}), "TOOLCHAIN_FILE_MISMATCH").message
    )


def test_workspaces_are_found_below_the_root(project, workbench):
    crate(project, "tests/fixtures/sample")
    assert offered(workbench) == []
    assert codes(workbench.call("rust_project_inspect", {})) == ["PATH_NOT_FOUND"]
    crate(project, "rust")
    assert len(offered(workbench)) == 10
    assert workbench.call("rust_project_inspect", {}).data.workspace == str(project.root / "rust")
    crate(project, "second")
    assert workbench.call("rust_project_inspect", {}).suggestions == ["rust", "second"]
    hinted = workbench.call("rust_test_select", {"changedPaths": ["second/src/lib.rs"]})
    assert hinted.data.packages == ["second"]


def test_missing_cargo_and_broken_manifests_are_explained(project, workbench, monkeypatch):
    chain(project)
    broken = project.write("base/Cargo.toml", '[package]\nname = "base\n')
    found = only(workbench.call("rust_test", {"execute": True}), "MANIFEST_INVALID")
    assert (found.path, found.line) == (str(broken), 2)
    project.write("Cargo.toml", '[workspace]\nmembers = ["gone/*"]\n')
    assert codes(workbench.call("rust_project_inspect", {})) == ["WORKSPACE_MEMBER_MISSING"]
    monkeypatch.setenv("PATH", "/nonexistent")
    assert codes(workbench.call("rust_test", {})) == ["TOOL_UNAVAILABLE"]


@pytest.mark.parametrize(
    ("changed", "selected"),
    [
        ("base/src/lib.rs", "app base built tested"),
        ("base/src/deleted.rs", "app base built tested"),
        ("app/src/lib.rs", "app tested"),
        ("other", "other"),
        ("base/README.md", ""),
        ("other/INCLUDED.md", "other"),
        *(
            (name, "app base built other tested")
            for name in ("Cargo.toml", "Cargo.lock", "rust-toolchain.toml")
        ),
    ],
)
def test_selection_follows_every_kind_of_dependency(project, workbench, changed, selected):
    chain(project)
    project.write(
        "Cargo.toml", '[workspace]\nmembers = ["app", "base", "other", "built", "tested"]'
    )
    crate(
        project,
        "built",
        manifest='[build-dependencies]\nb = { path = "../base", package = "base" }',
    )
    crate(project, "tested", manifest='[dev-dependencies]\napp = { path = "../app" }')
    project.write("other/src/lib.rs", '#![doc = include_str!("../INCLUDED.md")]')
    project.write("other/INCLUDED.md", "")
    response = workbench.call("rust_test_select", {"changedPaths": [changed]})
    assert response.data.packages == selected.split()


def test_selection_defaults_to_gits_changes(project, workbench):
    chain(project)
    project.commit()
    project.write("app/src/new.rs", "")
    assert workbench.call("rust_test_select", {}).data.command == "cargo test -p app"


def test_code_that_never_compiles_is_not_blamed_on_features(project, workbench):
    crate(project, source="pub fn two() -> u8 { true }")
    assert codes(workbench.call("rust_test_select", {"checkAllFeatures": True})) == [
        "COMPILE_FAILED"
    ]


CODE = "pub fn two() -> u8 { 2 }\n"
TESTS = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() { assert!(true); }\n}\n"


@pytest.mark.parametrize(
    ("edits", "flagged"),
    [
        ({"base": CODE.replace("2", "3") + TESTS}, True),
        ({"base": CODE.replace("2", "3")}, True),
        ({"base": CODE.replace("2", "3") + TESTS, "other": PASSING * 2}, True),
        ({"base": CODE.replace("2", "3") + TESTS.replace("true", "!false")}, False),
        ({"base": "/// ```\n/// base::two();\n/// ```\n" + CODE.replace("2", "3") + TESTS}, False),
        ({"base": CODE.replace("2", "3") + TESTS, "app": PASSING * 2}, False),
        ({"base": "// why\n" + CODE.replace(" 2 ", "\r\n    2\r\n") + TESTS}, False),
    ],
)
def test_the_checkpoint_sees_tests_in_the_same_file(project, workbench, edits, flagged):
    chain(project)
    project.write("base/src/lib.rs", CODE + TESTS)
    project.commit()
    for name, text in edits.items():
        project.write(f"{name}/src/lib.rs", text)
    assert codes(workbench.call("rust_tdd_checkpoint", {})) == ["NO_TEST_CHANGE"] * flagged


@pytest.mark.parametrize("form", ["json", "human", "short"])
def test_diagnosis_of_compiler_output(project, workbench, form):
    source = crate(project, source='\npub fn a() -> String { "a" }\n')
    output = cargo(project, "check", f"--message-format={form}", "--color=always")
    response = workbench.call("rust_failure_diagnose", {"output": output.stdout + output.stderr})
    found = only(response, "COMPILE_FAILED")
    assert (found.error_code, found.path, found.line) == ("E0308", str(source), 2)
    assert form == "short" or "conversion method" in found.suggestion


def test_diagnosis_skips_registry_and_toolchain_frames(project, workbench):
    source = crate(project)
    output = (
        "thread 'it' panicked at /u/.cargo/registry/src/x/dep-1.0.0/src/lib.rs:9:1:\nboom\n"
        "stack backtrace:\n   0: core::panic\n             at /rustc/a/library/core/src/a.rs:1:1\n"
        "   1: solo::it\n             at ./src/lib.rs:2:5\n"
    )
    found = only(workbench.call("rust_failure_diagnose", {"output": output}), "TESTS_FAILED")
    assert (found.message, found.path, found.line) == ("it failed: boom", str(source), 2)
    assert codes(workbench.call("rust_failure_diagnose", {"output": "fine"})) == [
        "NO_FAILURE_FOUND"
    ]


def test_the_commands_and_their_exit_codes(project):
    crate(project)
    assert project.cli("rust", "evidence").returncode == 1
    assert project.cli("rust", "test", "--preview").returncode == 1
    assert project.cli("rust", "test", "-p", "nosuch").returncode == 2
    assert project.cli("rust", "diagnose", stdin="error[E0425]: no").returncode == 1
    tested = project.cli("rust", "test", "--json", "-F", "all", "--", "--lib")
    assert json.loads(tested.stdout)["data"]["ranTargets"][0]["passed"] == 1
    for words in ("environment", "inspect", "select", "check", "build", "validate", "evidence"):
        assert project.cli("rust", words).returncode == 0
    assert "code changed" in project.cli("rust", "tdd", "src/lib.rs").stdout


def test_a_comment_in_a_test_file_is_no_test_change(project, workbench):
    crate(project)
    project.write("tests/it.rs", PASSING)
    project.commit()
    project.write("src/lib.rs", PASSING + CODE)
    project.write("tests/it.rs", "// later\n" + PASSING)
    assert codes(workbench.call("rust_tdd_checkpoint", {})) == ["NO_TEST_CHANGE"]
    project.write("tests/it.rs", PASSING + "#[test] fn more() {}")
    assert codes(workbench.call("rust_tdd_checkpoint", {})) == []


def test_a_string_of_dots_ties_no_crate_to_its_neighbours(project, workbench):
    project.write("Cargo.toml", '[workspace]\nmembers = ["crates/*"]\n')
    crate(project, "crates/one", source='pub const UP: &str = "../..";')
    crate(project, "crates/two")
    response = workbench.call("rust_test_select", {"changedPaths": ["crates/two/src/lib.rs"]})
    assert response.data.packages == ["two"]
