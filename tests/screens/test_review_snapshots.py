"""The states of reviewing and editing, each small and large, in the dark theme and the light."""

import pytest
from pytest_textual_snapshot import SVGImageExtension

from tests.runners.projects import with_pytest
from tests.screens import samples
from tests.screens.driving import LARGE, SMALL, drive, hold_still
from tests.support import Project
from workbench.journal import sessions

pytestmark = pytest.mark.needs("git")


@pytest.fixture
def project(home, monkeypatch):
    hold_still(monkeypatch)
    shop = Project(home / "shop")
    samples.write_shop(shop)
    return shop


@pytest.fixture
def compare(snapshot):
    """One run of the app serves all of a state's pictures, since starting it is the slow part."""
    pictures = snapshot.use_extension(SVGImageExtension)

    async def compare_state(user, state, themes=("light", "dark")):
        user.app.clear_notifications()
        for size in (SMALL, LARGE):
            await user.pilot.resize_terminal(*size)
            for theme in themes:
                user.app.theme = theme
                await user.settle()
                picture = user.app.export_screenshot(simplify=True)
                assert picture == pictures(name=f"{state}-{size[0]}-{theme}")

    return compare_state


def test_turns(project, compare):
    samples.work_side_by_side(project)

    async def flow(user):
        await user.sees("indexed")
        await user.sees("unseen: 4 files")
        await compare(user, "review")
        await user.press("a", "right_square_bracket")
        await compare(user, "failed-hook", ["dark"])
        await user.press("escape", "slash")
        await user.paste("codex")
        await compare(user, "filter", ["dark"])

    drive(project.root, flow)


def test_answering(project, compare):
    samples.work(project, "codex", "Round the totals", {}, "Should I round up, or to even?")
    samples.work_with_evidence(project)

    async def flow(user):
        await user.sees("indexed")
        await compare(user, "evidence", ["dark"])
        await user.press("space", "C", "enter")
        await compare(user, "commit", ["dark"])
        await user.press("escape", "space", "right_square_bracket", "c")
        await user.paste("Refuse a share above 1.")
        await user.press("enter")
        await compare(user, "comment", ["dark"])

    drive(project.root, flow)


def test_the_first_launch_and_a_wait_for_permission(project, compare):
    (project.root / ".pi/edit-hooks.json").unlink()
    project.commit()

    async def flow(user):
        await user.sees("indexed")
        await compare(user, "first-launch", ["dark"])
        await user.press("f4")
        await compare(user, "first-review", ["dark"])

    async def waiting(user):
        await user.sees("indexed")
        await user.sees("waiting for permission", "#agents")
        await compare(user, "permission", ["dark"])

    drive(project.root, flow)
    # An edit while the app runs would race the picture with the index's progress.
    change = {"shop/prices.py": samples.PRICES.replace("0.2", "0.21")}
    samples.work(project, "claude", "Raise the tax", change, None)
    with samples.journal_of(project) as connection:
        sessions.start_waiting(connection, str(project.root), "claude")
    drive(project.root, waiting)


def test_a_branch(project, compare):
    project.git("tag", "start")
    project.write("shop/prices.py", samples.PRICES.replace("0.2", "0.21"))
    project.commit()

    async def flow(user):
        await user.sees("indexed")
        await compare(user, "branch", ["dark"])

    drive(project.root, flow, base="start")


def test_edits(project, compare):
    samples.work_a_turn(project, "\n\ndef discount(item):\n    return 0\n", "Add a discount")

    async def flow(user):
        await user.sees("indexed")
        await user.paste("print($$$A)")
        await user.press("ctrl+s")
        await user.paste("log.info($$$A)")
        await compare(user, "rewrite")
        await user.press("f3")
        await user.paste("price_of")
        await user.press("enter", "r")
        await user.paste("gross")
        await user.press("enter")
        await compare(user, "rename")
        await user.press("escape", "f4", "u")
        await compare(user, "undo")

    drive(project.root, flow)


def test_implementations(project, compare):
    kinds = "class Gift(Cart): ...\n\n\nclass Wedding(Gift): ...\n"
    project.write("shop/gift.py", f"from shop.cart import Cart\n\n\n{kinds}")

    async def flow(user):
        await user.sees("indexed")
        await user.press("f3")
        await user.paste("Cart")
        await user.press("enter", "m")
        await compare(user, "implementations")

    drive(project.root, flow)


@pytest.mark.needs("cargo")
def test_features(home, monkeypatch, compare):
    hold_still(monkeypatch)
    crates = Project(home / "crates")
    samples.write_crates(crates)

    async def flow(user):
        await user.sees("indexed")
        await user.press("f5", "f", "space")
        await compare(user, "features")

    drive(crates.root, flow)


def test_a_run_under_way(project, compare):
    samples.write_prices_tests(project)
    project.write("tests/test_zzz.py", "import time\n\n\ndef test_waits():\n    time.sleep(600)\n")
    with_pytest(project)

    async def flow(user):
        await user.sees("indexed")
        await user.press("f5")
        user.leaves_running = user.pane._run
        await user.press("v")
        await user.sees("Running ✗1 ○1 ✓2", "#verdict")
        await compare(user, "running")
        await user.press("q")
        await compare(user, "quit")

    drive(project.root, flow)


def test_tests(project, compare):
    samples.write_prices_tests(project)
    with_pytest(project)

    async def flow(user):
        await user.sees("indexed")
        await user.press("f5", "v")
        await user.sees("✗", "#tabs")
        await compare(user, "failed-test")

    drive(project.root, flow)
