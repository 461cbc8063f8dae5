import os

import pytest

from tests.runners.projects import with_pytest
from tests.screens.driving import SMALL, drive
from tests.screens.samples import BEHIND_A_FEATURE, MATHS, REPORT, write_crates
from tests.support import Project, is_running, wait_until

pytestmark = pytest.mark.needs("git", "cargo")


@pytest.fixture(autouse=True)
def _crates(project):
    write_crates(project)


def test_opening_the_pane_starts_no_cargo_and_a_build_asks_first(project, home, monkeypatch):
    for name in ("cargo", "rustc", "rustup"):
        Project(home).write(f"bin/{name}", f"#!/bin/sh\ntouch {home}/ran\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin{os.pathsep}{os.environ['PATH']}")

    async def flow(user):
        await user.press("f5", "b", "n")
        assert "NOT RUN" in user.screen("#verdict")
        assert not (home / "ran").exists()
        await user.press("b", "y")
        assert (home / "ran").exists()

    drive(project.root, flow, SMALL)


def test_the_verdict_goes_from_proven_through_stale_and_failed(project):
    async def flow(user):
        await user.press("f5", "v")
        assert "PROVEN" in user.screen("#verdict")
        assert "✓ test" in user.screen("#steps")
        project.write("maths/src/lib.rs", MATHS.replace("* 2", "* 3"))
        await user.sees("STALE", "#verdict")
        await user.press("b", "y")
        assert "STALE" in user.screen("#verdict")
        await user.press("a")
        assert "FAILED" in user.screen("#verdict")
        assert "doubles" in user.selected("#findings")
        assert "7 ┃     assert_eq!(double(2), 4);" in user.screen("#finding-source")
        project.write("maths/src/lib.rs", MATHS.replace("n * 2", "n + n"))
        await user.press("r")
        assert "✓ test" in user.selected("#runs")
        assert "PARTIAL" in user.screen("#verdict")
        assert "✗" not in user.screen("#verdict") + user.screen("#findings")
        project.write("maths/src/lib.rs", MATHS.replace("* 2", "* two"))
        await user.press("a")
        assert "FAILED" in user.screen("#verdict")
        assert "cannot find value" in user.screen("#finding-source")
        project.write("maths/src/lib.rs", MATHS)
        await user.sees("edited", "#findings")
        assert "cannot find value" not in user.screen("#finding-source")

    drive(project.root, flow)


def test_a_change_to_a_file_that_is_no_source_turns_it_stale_too(project):
    project.write("maths/numbers.csv", "1\n")

    async def flow(user):
        await user.press("f5", "v")
        await user.sees("PROVEN", "#verdict")
        project.write("maths/numbers.csv", "2\n")
        await user.sees("STALE", "#verdict")

    drive(project.root, flow)


def test_an_agents_run_appears_with_what_did_not_run(project, start_agent):
    project.write("report/src/lib.rs", REPORT + BEHIND_A_FEATURE)

    async def flow(user):
        await user.press("f5")
        start_agent().ask("rust_test", {"execute": True}, session="agent-7")
        await user.sees("test by agent-7", "#verdict")
        assert "1 not run" in user.screen("#members")
        await user.press("f", "space", "enter", "v")
        assert "features: report/slow" in user.screen("#verdict")
        assert "✓ takes_long" in user.screen("#findings")

    drive(project.root, flow, SMALL)


def test_it_names_the_members_that_plain_cargo_test_skips(project):
    manifest = (project.root / "Cargo.toml").read_text()

    async def flow(user):
        await user.press("f5")
        assert "skips" not in user.screen("#verdict")
        chosen = manifest.replace("[workspace]", '[workspace]\ndefault-members = ["./rep*"]')
        project.write("Cargo.toml", chosen)
        await user.sees("plain cargo test skips maths ·", "#verdict")

    drive(project.root, flow, SMALL)


def test_a_crowded_table_keeps_its_last_column_on_a_small_screen(project):
    tests = "#[test] #[ignore] fn later() {}\n" + BEHIND_A_FEATURE
    failing_doctest = "/// ```\n/// assert!(false);\n/// ```\n"
    project.write("report/src/lib.rs", failing_doctest + REPORT + tests)
    project.write("report/tests/whole.rs", "#[test] fn now() {}\n" + tests)
    project.commit()

    async def flow(user):
        await user.press("f5", "v")
        await user.sees("✓1 !1 ○1  ✓1 !1 ○1  ✗1", "#members")
        assert "! not run  ○ ignored" in user.screen()
        await user.pilot.resize_terminal(200, 48)
        await user.sees("1 not run  1 ign  ✗ 1", "#members")

    drive(project.root, flow, SMALL)


@pytest.mark.needs("ps")
@pytest.mark.parametrize("key", ["x", "ctrl+q"])
def test_cancelling_or_quitting_leaves_no_process(project, home, key):
    note = f'std::fs::write("{home}/pid", std::process::id().to_string()).unwrap();'
    project.write("maths/src/lib.rs", MATHS + f"#[test] fn hangs() {{ {note} loop {{}} }}\n")

    async def flow(user):
        await user.press("f5")
        await user.pilot.press("v")
        await user.until(lambda: (home / "pid").exists() and "▶ test" in user.screen("#steps"))
        await user.pilot.press(key)

    drive(project.root, flow)
    wait_until(lambda: not is_running(int((home / "pid").read_text())))


def test_the_dashboard_shows_beside_another_runner(project):
    project.write("py/pytest.ini", "")
    project.write("py/test_it.py", "def test_it():\n    assert 1\n")
    with_pytest(project, folder="py")

    async def flow(user):
        await user.press("f5", "v")
        assert "All 2 projects passed" in user.screen("#verdict")
        assert "✓ test" in user.screen("#steps")
        assert "maths" in user.screen("#members")

    drive(project.root, flow)
