import json
import venv

import pytest

from tests.runners.projects import with_pytest
from tests.screens.driving import drive
from tests.screens.samples import PRICES, agent_in, write_prices_tests, write_shop
from tests.support import is_running, wait_until

pytestmark = pytest.mark.needs("git")


@pytest.fixture(autouse=True)
def _shop(project):
    write_shop(project)
    write_prices_tests(project)
    with_pytest(project)


def test_from_a_failure_beside_its_source_to_proven(project):
    async def flow(user):
        await user.press("f5", "v")
        assert "F5 Tests" in user.screen("#tabs")
        assert "FAILED" in user.screen("#verdict")
        assert "✗ test_tax[10]" in user.selected("#findings")
        assert "no discounts yet" in user.screen("#findings")
        assert "test_cents  it is in the class" in user.screen("#findings")
        assert "10 ┃     assert price_of" in user.screen("#finding-source")
        assert "assert 12.0 == " in user.screen("#test-output")
        project.write("shop/prices.py", PRICES.replace("0.2", "0.25"))
        await user.press("s")
        assert "✓ test_tax[10]" in user.screen("#findings")
        assert "PARTIAL" in user.screen("#verdict")
        await user.press("a")
        assert "PROVEN" in user.screen("#verdict")
        await user.press("r")
        await user.sees("no failing test to rerun.")
        assert "`failed`" not in user.screen()
        (refusal,) = json.loads(project.cli("test", "--failed", "--json").stdout)["diagnostics"]
        assert refusal["message"].endswith("without `failed`.")
        assert "plain" not in refusal
        project.write("shop/prices.py", PRICES)
        (project.root / ".venv").unlink()
        venv.create(project.root / ".venv", symlinks=True)
        await user.press("v")
        assert "STALE" in user.screen("#verdict")

    drive(project.root, flow)


def test_watching_reruns_the_tests_after_a_change(project):
    async def flow(user):
        await user.press("f5", "W")
        await user.sees("FAILED", "#verdict")
        assert "watching" in user.screen("#verdict")
        project.write("shop/prices.py", PRICES.replace("0.2", "0.25"))
        await user.sees("PROVEN", "#verdict")
        await user.press("W")
        assert "watching" not in user.screen("#verdict")

    drive(project.root, flow)


def test_an_agents_failed_run_raises_a_badge(project):
    async def flow(user):
        with agent_in(project.root) as ask:
            ask("turn_begin")
            project.cli("test")
            ask("turn_end", message="All tests pass.")
        await user.sees("Tests ✗", "#tabs")
        await user.press("f5")
        assert "test_tax[10]" in user.selected("#findings")
        await user.press("f4")
        await user.sees("by the agent:", "#account")
        assert "1 failed" in user.screen("#account") or "1 test failed" in user.screen("#account")
        assert "Tests ✗" in user.screen("#tabs")

    drive(project.root, flow)


@pytest.mark.needs("ps")
def test_the_tree_fills_in_live_and_only_a_confirmed_quit_ends_the_run(project, home):
    hangs = f"open({str(home / 'pid')!r}, 'w').write(str(os.getpid())); time.sleep(600)"
    project.write("tests/test_zzz.py", f"import os, time\n\ndef test_hangs():\n    {hangs}\n")

    async def flow(user):
        await user.press("f5")
        await user.pilot.press("v")
        await user.until(lambda: (home / "pid").exists() and "✗ test_tax[10]" in user.screen())
        await user.pilot.press("escape", "ctrl+c")
        await user.until(lambda: "Stop that and quit?" in user.screen())
        await user.pilot.press("n")
        assert "Running" in user.screen("#verdict")
        await user.pilot.press("q", "y")
        await user.until(lambda: user.app.return_code is not None)

    drive(project.root, flow)
    wait_until(lambda: not is_running(int((home / "pid").read_text())))
