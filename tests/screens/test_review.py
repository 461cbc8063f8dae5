"""Reading, answering and finishing a change."""

import pytest

from tests.screens.driving import SMALL, drive
from tests.screens.samples import (
    PRICES,
    agent_in,
    journal_of,
    report,
    work,
    work_with_evidence,
    write_shop,
)
from workbench.journal import sessions

pytestmark = pytest.mark.needs("git")

LONG = "".join(f"line_{n} = {n}\n" for n in range(1, 61))
FIRST_HUNK = LONG.replace("= 5\n", "= 'five'\n")
BOTH_HUNKS = FIRST_HUNK.replace("= 50\n", "= 'fifty'\n")


@pytest.fixture(autouse=True)
def _shop(project):
    project.write("long.py", LONG)
    write_shop(project)


def test_nothing_moves_under_the_reader(project):
    work(project, "ann", "Spell", {"long.py": BOTH_HUNKS}, None)

    async def flow(user):
        await user.press("J")
        before = user.selected("#turn-diff")[:40], user.screen().split("\n")[2:17]
        assert "line_50" in before[0]
        work(project, "bob", "Other", {"a.py": "a = 1\n"})
        with agent_in(project.root) as ask:
            path = project.write("long.py", "import os\n" + BOTH_HUNKS)
            ask("file_edited", session="ann", path=str(path))
        await user.sees("51 +line_50")
        assert user.selected("#turn-diff")[:40] == before[0]
        heights = [
            next(n for n, line in enumerate(lines) if "▌" in line)
            for lines in (before[1], user.screen().split("\n")[2:])
        ]
        assert heights[0] == heights[1]
        await user.press("u")
        assert "Undo this hunk of long.py" in user.screen()

    drive(project.root, flow, SMALL)


def test_only_a_proven_prompt_has_a_tick(project):
    turn = work(project, "ann", "Spell", {"long.py": BOTH_HUNKS})

    async def flow(user):
        await user.press("f4")
        for verdict, sign in (("unchecked", "?"), ("unobserved", "◐"), ("proven", "✓")):
            report(project, turn, verdict=verdict)
            await user.sees(f"{sign} {verdict}", "#account")
            assert f"{sign} Spell" in user.screen("#timeline")
            assert ("✓" in user.screen()) == (verdict == "proven")
        project.git("checkout", ".")
        await user.sees("↶ Spell")
        await user.sees("nothing unseen")
        assert "✓" not in user.screen()

    drive(project.root, flow)


def test_the_report_stands_beside_the_diff_and_orders_it(project):
    work_with_evidence(project)

    async def flow(user):
        await user.press("f4")
        diff = user.screen("#turn-diff")
        assert "○10 +" in diff
        assert "○12 +" not in diff
        order = ["shop/prices.py", "shop/cart.py", "tests/test_discount.py", "README.md"]
        assert sorted(order, key=diff.index) == order
        assert "Prices can have" not in diff
        for words in ("2 new tests fail without the change", "test_half passed before"):
            assert words in user.screen("#account")
        await user.press("right_square_bracket")
        assert "share /= 100" in user.selected("#turn-diff")
        assert "prices.py · discounted" in user.screen("#turn-diff")
        await user.press("right_curly_bracket")
        assert "cart.py · cannot tell what ran" in user.screen("#turn-diff")

    drive(project.root, flow)


def test_widely_called_code_comes_first_and_moved_code_is_folded(project):
    head, tail = LONG[: LONG.index("line_31")], LONG[LONG.index("line_31") :]
    files = {"long.py": head, "rest.py": tail, "a.py": "def a(): ...\n"}
    work(project, "ann", "Split", files | {"shop/prices.py": PRICES.replace("2)", "3)")})

    async def flow(user):
        await user.press("f4")
        assert "prices.py · cannot tell what ran · price_of, 2 callers" in user.screen("#turn-diff")
        assert "moved, 2 files" in user.screen("#turn-parts")
        assert "line_31" not in user.screen()

    drive(project.root, flow)


def test_only_an_agent_that_needs_the_person_rings(project, monkeypatch):
    async def flow(user):
        rung = []
        monkeypatch.setattr(user.app, "bell", lambda: rung.append(True))
        await user.press("f4")
        work(project, "ann", "Spell", {"long.py": FIRST_HUNK})
        work(project, "bob", "Put off", {"a.py": "# TODO\n"})
        work(project, "cat", "Think", {}, None)
        for words in ("ann ready for review", "bob retrying 1/3", "cat working"):
            await user.sees(words, "#agents")
        assert not rung
        with journal_of(project) as connection:
            sessions.start_waiting(connection, str(project.root), "cat")
        work(project, "dan", "Choose", {}, "Which one?\n\n1. Up\n2. Down")
        for words in ("cat waiting for permission", "dan asking: Which one?"):
            await user.sees(words, "#agents")
        assert len(rung) == 2
        await user.press("n", "j")
        await user.sees("waiting for permission", "#account")

    drive(project.root, flow)


def test_comments_go_together_to_the_author_and_show_as_delivered(project):
    work(project, "ann", "Spell", {"long.py": BOTH_HUNKS})

    async def flow(user):
        await user.press("f4", "v", "j", "c")
        await user.type("Why?\n")
        await user.press("J", "j", "c")
        await user.type("[/b]\n")
        assert "you, not sent: [/b]" in user.screen("#turn-diff")
        await user.press("Y", "S")
        assert "-line_5 = 5" in user.app.clipboard
        await user.sees("2 sent and unread")
        with agent_in(project.root) as ask:
            told = str(ask("turn_begin", session="ann"))
        assert all(words in told for words in ("Why?", "[/b]", "long.py:50", "fifty"))
        await user.sees("2 delivered")

    drive(project.root, flow, SMALL)


def test_one_hunk_is_kept_the_other_undone_and_the_reviewed_file_committed(project):
    work(project, "ann", "Spell", {"long.py": BOTH_HUNKS, "z.py": "z = 1\n"})
    project.git("config", "user.name", "Tester")
    project.git("config", "user.email", "tester@example.com")

    async def flow(user):
        await user.press("f4", "enter", "enter", "space")
        assert "line_50" in user.selected("#turn-diff")
        await user.press("C")
        await user.sees("No uncommitted file is wholly reviewed")
        await user.press("u", "y")
        assert (project.root / "long.py").read_text() == FIRST_HUNK
        await user.sees("↶50 +")
        await user.press("C", "enter")
        assert "Commit 1 reviewed file" in user.screen()
        project.write("long.py", FIRST_HUNK + "late = 1\n")
        await user.press("y")
        assert "Nothing was committed" in user.screen()
        project.write("long.py", FIRST_HUNK)
        await user.press("escape", "C", "enter", "y")
        await user.sees("Committed 1 file")

    drive(project.root, flow)
    assert project.git("status", "--short").strip() == b"?? z.py"


def test_a_kept_file_that_grows_shows_only_what_is_new(project):
    work(project, "ann", "Add", {"a.py": "one = 1\n"}, None)

    async def flow(user):
        await user.press("space", "d", "d")
        await user.sees("nothing unseen")
        with agent_in(project.root) as ask:
            ask("file_edited", session="ann", path=str(project.write("a.py", "one = 1\ntwo = 2\n")))
        await user.sees("unseen: 1 file +1 -0")
        await user.sees("+two = 2")
        assert "+one" not in user.screen()

    drive(project.root, flow)


def test_a_branch_and_the_working_tree_need_no_turn(project):
    project.git("tag", "start")
    project.write("long.py", FIRST_HUNK)
    project.commit()
    project.write("wide.py", f"wide = '{'x' * 100}' + end\n")

    async def flow(user):
        assert "'five'" in user.screen()
        await user.press("plus", "J", "k", "k", "k", "k", "k", "k")
        assert "│  58  line_58" in user.screen()
        await user.press("d", "w")
        assert "long.py" not in user.screen()
        assert "' + end" in user.screen()

    drive(project.root, flow, SMALL, base="start")


def test_the_first_launch_says_what_to_do(project):
    (project.root / ".pi/edit-hooks.json").unlink()

    async def flow(user):
        assert "Run `workbench setup`" in user.screen()
        work(project, "ann", "Begin", {}, None)
        await user.until(lambda: "Nothing is set up" not in user.screen())

    drive(project.root, flow, SMALL)
