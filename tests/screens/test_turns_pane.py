import pytest

from tests.screens.driving import SMALL, drive
from tests.screens.samples import NO_TODO, PRICES, work_a_turn, write_shop

pytestmark = pytest.mark.needs("git")


@pytest.fixture(autouse=True)
def _shop(project):
    write_shop(project)


def test_an_agent_in_another_process_is_followed_to_its_first_failure(project, start_agent):
    agent = start_agent("--trust")

    async def flow(user):
        await user.press("f4")
        assert "workbench setup claude" in user.screen()
        agent.ask("turn_begin")
        agent.ask("def", {"name": "price_of"})
        await user.sees("1 definition of price_of", "#turn-parts")
        assert "working" in user.selected("#timeline")
        path = project.write("shop/prices.py", PRICES + "# TODO [/tmp] \x1b[2J\n")
        agent.ask("file_edited", {"path": str(path)})
        await user.sees("+# TODO [/tmp] ␛[2J", "#turn-detail")
        agent.ask("turn_end")
        await user.sees("6:# TODO [/tmp]", "#turn-detail")
        assert "failed" in user.selected("#timeline")

    drive(project.root, flow)


def test_it_follows_the_newest_turn_until_another_is_selected(project):
    for addition in ("# one\n", "# two\n"):
        work_a_turn(project, addition)

    async def flow(user):
        await user.press("f4", "j")
        work_a_turn(project, "# three\n")
        await user.sees("#3", "#timeline")
        assert "#1" in user.selected("#timeline")
        assert "+# one" in user.screen("#turn-detail")
        await user.press("n")
        assert "+# three" in user.screen("#turn-detail")

    drive(project.root, flow, SMALL)


def test_hooks_run_only_once_the_config_was_reviewed_and_trusted(project):
    project.write("shop/prices.py", PRICES + "# TODO\n")

    async def flow(user):
        await user.press("f4", "c")
        await user.sees("UNTRUSTED", "#turn-detail")
        await user.press("t")
        assert NO_TODO in user.screen()
        await user.press("escape", "c")
        assert "unchecked #2" in user.selected("#timeline")
        await user.press("t", "y", "c")
        assert "6:# TODO" in user.screen("#turn-detail")
        project.write("shop/prices.py", PRICES + "# mended\n")
        await user.press("r")
        assert "passed #4" in user.selected("#timeline")

    drive(project.root, flow)


def test_a_hook_that_timed_out_says_so(project):
    project.write(".pi/edit-hooks.json", '{"onStop": {"*.py": "sleep 600 #"}}')
    project.write(".workbench.toml", "[hooks]\non_stop_timeout_seconds = 0.1\n")
    work_a_turn(project, "# slow\n")

    async def flow(user):
        await user.press("f4")
        assert "timed out" in user.selected("#turn-parts")

    drive(project.root, flow)


def test_a_journal_that_cannot_be_read_is_a_message(project, home):
    (home / "state").mkdir()
    (home / "state/journal.sqlite").write_text("not a database" * 100)

    async def flow(user):
        await user.press("f4")
        assert "STATE_UNAVAILABLE" in user.screen("#timeline")

    drive(project.root, flow)
