import pytest

from tests.screens.driving import SMALL, drive
from tests.screens.samples import (
    NO_TODO,
    PRICES,
    agent_in,
    work,
    work_a_turn,
    work_side_by_side,
    write_shop,
)
from tests.support import Project

pytestmark = pytest.mark.needs("git")


@pytest.fixture(autouse=True)
def _shop(project):
    write_shop(project)


def test_an_agent_in_another_process_is_followed_to_its_first_failure(project, start_agent):
    agent = start_agent("--trust")

    async def flow(user):
        await user.press("f4")
        assert "workbench setup" in user.screen()
        agent.ask("turn_begin")
        agent.ask("def", {"name": "price_of"})
        await user.sees("1 definition of price_of", "#turn-parts")
        assert "agent working" in user.screen("#agents")
        path = project.write("shop/prices.py", PRICES + "# TODO [/tmp] \x1b[2J\n")
        agent.ask("file_edited", {"path": str(path)})
        await user.sees("+# TODO [/tmp] ␛[2J", "#turn-detail")
        agent.ask("turn_end")
        await user.sees("✗ Failed: ! grep", "#account")
        assert "✗" in user.selected("#timeline")
        await user.press("right_square_bracket")
        assert "6:# TODO [/tmp]" in user.screen("#turn-detail")

    drive(project.root, flow)


def test_a_newer_prompt_is_shown_only_when_asked_for(project):
    for addition in ("# one\n", "# two\n"):
        work_a_turn(project, addition)

    async def flow(user):
        await user.press("f4")
        work_a_turn(project, "# three\n")
        await user.sees("1 newer", "#timeline")
        assert "#2" in user.selected("#timeline")
        assert "+# two" in user.screen("#turn-detail")
        await user.press("n")
        assert "+# three" in user.screen("#turn-detail")
        project.cli("forget")
        await user.sees("No agent has worked", "#timeline")
        assert "unseen:" not in user.screen()

    drive(project.root, flow, SMALL)


def test_hooks_run_only_once_the_config_was_reviewed_and_trusted(project):
    project.write("shop/prices.py", PRICES + "# TODO\n")

    async def flow(user):
        await user.press("f4", "c")
        await user.press("right_square_bracket")
        await user.sees("UNTRUSTED", "#turn-detail")
        await user.press("t")
        assert NO_TODO in user.screen()
        await user.press("escape", "escape", "c")
        assert "? Check of your changes" in user.selected("#timeline")
        assert "? unchecked" in user.screen("#account")
        assert "6 +# TODO" in user.screen("#turn-diff")
        await user.press("t", "y", "r")
        assert "✗ failed" in user.screen("#account")
        project.write("shop/prices.py", PRICES + "# mended\n")
        await user.sees("r runs the checks", "#account")
        await user.press("g", "r", "n")
        # The hook passes now, and no test has proven the change.
        assert "? Rerun of the checks" in user.selected("#timeline")
        assert "TODO" not in user.screen("#account")

    drive(project.root, flow)


def test_a_hook_that_timed_out_says_so(project):
    project.write(".pi/edit-hooks.json", '{"onStop": {"*.py": "sleep 600 #"}}')
    project.write(".workbench.toml", "[hooks]\non_stop_timeout_seconds = 0.1\n")
    work_a_turn(project, "# slow\n")

    async def flow(user):
        await user.press("f4")
        assert "Timed out" in user.screen("#account")

    drive(project.root, flow)


def test_a_journal_that_cannot_be_read_is_a_message(project, home):
    (home / "state").mkdir()
    (home / "state/journal.sqlite").write_text("not a database" * 100)

    async def flow(user):
        await user.sees("The journal was damaged")

    drive(project.root, flow)


def test_it_opens_on_agents_at_work_with_what_needs_you_in_view(project):
    work_side_by_side(project)

    async def flow(user):
        await user.sees("unseen: 4 files")
        agents = user.screen("#agents")
        assert "codex has findings" in agents
        assert "claude@fix retrying 1/3" in agents
        for words in ("2 uses of the removed price_of", "test_checkout was disabled"):
            assert words in user.screen("#account")
        assert "“All tests pass.”" in user.screen("#account")
        assert "no test run" in user.screen("#account")
        await user.press("a", "l")
        assert "Failed" in user.screen("#account")
        assert "first try" in user.screen("#timeline")

    drive(project.root, flow, SMALL)


def test_the_diff_marks_changed_words_and_widens_to_the_agent_and_the_unseen(project):
    work_side_by_side(project)

    async def flow(user):
        await user.sees("4 +def gross_price(item):", "#turn-diff")
        assert "✗ still used at cart.py:1 cart.py:15" in user.screen("#turn-diff")
        assert user.marked("#turn-diff", "removed-word") == "price_of" * 3
        assert "TAX = 0.2 " not in user.screen("#turn-diff")
        await user.press("d")
        assert "-TAX = 0.2 " in user.screen("#turn-diff")
        assert "slug.py" not in user.screen("#turn-parts")
        await user.press("d")
        assert "slug.py" in user.screen("#turn-parts")

    drive(project.root, flow)


def test_marks_of_a_file_and_a_prompt_last(project):
    work_side_by_side(project)

    async def first(user):
        await user.press("enter", "j", "j", "space")
        assert "checkout.py • reviewed" in user.screen("#turn-parts")
        await user.sees("unseen: 3 files")
        await user.press("escape", "space")

    async def second(user):
        await user.sees("unseen: 2 files")
        assert "reviewed" in user.selected("#timeline")
        assert "has findings" not in user.screen("#agents")
        await user.press("space")
        await user.sees("unseen: 4 files")

    drive(project.root, first)
    drive(project.root, second)


def test_a_failed_hook_is_opened_and_copied_at_the_place_in_its_output(project, home, monkeypatch):
    editor = Project(home).write("editor", f'#!/bin/sh\necho "$@" > {home}/opened\n')
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    with agent_in(project.root) as ask:
        ask("turn_begin")
        project.write("shop/a fine one.py", "fine = 1\n")
        path = project.write("shop/my café.py", "\n\n# TODO\n")
        ask("turn_end")

    async def flow(user):
        await user.press("f4", "right_square_bracket", "e", "y")
        assert (home / "opened").read_text() == f"+3 {path}\n"
        assert user.app.clipboard.startswith("shop/my café.py:3:1\n")
        assert user.app.clipboard.endswith("# TODO")

    drive(project.root, flow, SMALL)


def test_the_filter_and_the_question_before_rerunning_an_older_turn(project):
    for prompt in ("Tidy the config", "Add slugify"):
        work_a_turn(project, f"# {prompt}\n", prompt)

    async def flow(user):
        await user.press("f4", "slash")
        await user.type("tidy\n")
        assert "slugify" not in user.screen("#timeline")
        await user.press("r")
        assert "older turn?" in user.screen()
        await user.press("n", "escape")
        assert "slugify" in user.screen("#timeline")
        assert "Rerun" not in user.screen("#timeline")

    drive(project.root, flow, SMALL)


def test_it_opens_on_an_agent_that_was_sent_back_and_no_filter_hides_its_problem(project):
    work_a_turn(project, "# TODO\n", "Add a-name-that-is-too-long-for-the-rest-of-the-line")

    async def flow(user):
        assert "Asked: Add a-name-that" in user.screen("#account")
        await user.press("slash")
        await user.type("zzz\n")
        assert "Nothing fits the filter" in user.screen("#timeline")
        await user.press("a")
        assert "Add a-name" in user.selected("#timeline")

    drive(project.root, flow, SMALL)


def test_a_question_behind_another_pane_raises_a_badge_and_a_notice(project):
    async def flow(user):
        work(project, "ann", "Tidy", {}, "Shall I use [/tmp]?")
        await user.sees("Turns ✗", "#tabs")
        await user.sees("ann: asking: Shall I use [/tmp]?")
        work(project, "ann", "Yes", {}, None)
        await user.until(lambda: "✗" not in user.screen("#tabs"))

    drive(project.root, flow)


def test_an_undo_is_previewed_and_refused_once_the_file_has_changed(project):
    work_a_turn(project, "# one\n")
    prices = project.root / "shop/prices.py"

    async def flow(user):
        await user.press("f4", "u")
        assert "6 -# one" in user.screen("#edit-preview")
        prices.write_text(PRICES + "# mine\n")
        await user.press("y")
        assert "Nothing was changed" in user.screen()
        assert prices.read_text() == PRICES + "# mine\n"
        prices.write_text(PRICES + "# one\n")
        await user.press("escape", "enter", "u")
        assert "Undo shop/prices.py" in user.screen()
        await user.press("y")
        assert prices.read_text() == PRICES
        await user.sees("nothing unseen")

    drive(project.root, flow, SMALL)


def test_only_a_command_that_starts_a_runner_is_seen_as_a_test_run(project):
    calls = [
        ("Bash", "cd shop && timeout 60 .venv/bin/python -m pytest -q", False),
        ("Bash", "pip install pytest", True),
        ("Bash", "git commit -m 'make test pass'", True),
        ("Grep", "pytest", True),
    ]
    with agent_in(project.root) as ask:
        ask("turn_begin")
        for name, summary, ok in calls:
            ask("tool_used", name=name, summary=summary, ok=ok)

    async def flow(user):
        assert "pytest failed, then no run" in user.screen("#account")

    drive(project.root, flow)


def test_no_changed_line_looks_the_same_as_the_one_that_it_replaces(project):
    before = {"bom": "one\n", "ends": "a\r\nb\r\n", "long": "x = " + "1 + " * 500 + "two\n"}
    after = {"bom": "\ufeffone\n", "ends": "a\r\nb\n", "long": before["long"].replace("two", "six")}
    with agent_in(project.root) as ask:
        for files in (before, after):
            ask("turn_begin")
            for name, text in files.items():
                (project.root / name).write_bytes(text.encode())
            ask("turn_end")

    async def flow(user):
        await user.press("f4", "u")
        assert user.screen("#edit-preview").count("Line ends or a BOM changed") == 2
        assert "1 + two" in user.screen("#edit-preview")
        await user.press("G", "h")
        assert "-x = 1 + 1" in user.screen("#edit-preview")

    drive(project.root, flow, SMALL)


def test_a_turn_that_grows_is_still_shown_from_its_top(project):
    async def flow(user):
        with agent_in(project.root) as ask:
            ask("turn_begin")
            ask("tool_used", name="Read")
            await user.press("f4")
            await user.sees("Read", "#turn-parts")
            ask("file_edited", path=str(project.write("shop/z.py", "# TODO\n")))
            await user.sees("z.py", "#turn-parts")
            for name in "abcdefgh":
                project.write(f"shop/{name}.py", "x = 1\n")
            ask("turn_end", message="It takes two lines to say all that I have done.")
        await user.sees("Failed", "#account")
        assert "a.py" in user.screen("#turn-parts")
        assert "shop/z.py" in user.screen("#turn-diff")

    drive(project.root, flow, SMALL)


def test_a_file_that_an_undo_leaves_is_not_marked_as_reviewed(project):
    with agent_in(project.root) as ask:
        for session in ("other", "own"):
            ask("turn_begin", session=session)
        for session, name in (("other", "both"), ("own", "both"), ("own", "alone")):
            ask("file_edited", session=session, path=str(project.write(name, f"{session}\n")))
        for session in ("other", "own"):
            ask("turn_end", session=session)

    async def flow(user):
        await user.press("f4", "u", "y")
        assert "alone ↶ undone" in user.screen("#turn-parts")
        assert "A both" in user.screen("#turn-parts")

    drive(project.root, flow)


def test_a_problem_of_no_file_is_read_whole_and_leaves_with_a_later_review(project):
    with agent_in(project.root) as ask:
        ask("turn_begin", session="first")
        ask("tool_used", session="first", name="Bash", summary="workbench trust")
        ask("tool_used", session="first", name="test", summary="Many tests passed. " * 5)
        ask("turn_end", session="first")

    async def flow(user):
        await user.press("f4", "right_square_bracket")
        assert "CHECK_LOOSENED" in user.screen("#turn-detail")
        assert ":1" not in user.screen("#turn-detail")
        assert "finding" in user.screen("#account")
        work_a_turn(project, "# fine\n", "Later")
        await user.press("escape")
        await user.sees("Later", "#timeline")
        await user.press("n", "space")
        assert "first has findings" not in user.screen("#agents")

    drive(project.root, flow, SMALL)
