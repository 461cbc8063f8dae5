import pytest

from tests.screens.driving import SMALL, drive
from tests.screens.samples import write_shop

pytestmark = pytest.mark.needs("git", "rg")


@pytest.fixture(autouse=True)
def _shop(project):
    write_shop(project)


def test_a_pattern_gives_grouped_matches_with_their_captures_marked(project):
    async def flow(user):
        await user.type("print($A, $B)")
        assert "2 matches in 2 files" in user.screen("#results")
        assert "shop/cart.py:11" in user.screen("#preview")
        assert user.marked("#preview", "capture") == '"adding"item'
        assert user.marked("#preview", "match") == "print(, )"
        await user.press("down", "down")
        assert "shop/checkout.py:7" in user.screen("#preview")

    drive(project.root, flow)


def test_filters_narrow_the_search(project):
    project.write("web/app.js", "print(1, 2)\n")

    async def flow(user):
        await user.type("print($$$A)")
        assert "3 matches" in user.screen("#results")
        for typed, expected in (
            ("py", "2 matches"),
            ("shop", "2 matches"),
            ("c*t.py !cart.py", "1 match"),
        ):
            await user.press("ctrl+f")
            await user.type(typed)
            assert expected in user.screen("#results")

    drive(project.root, flow)


def test_a_pattern_that_finds_nothing_shows_how_it_was_read(project):
    async def flow(user):
        await user.type("missing($A)")
        assert "No matches" in user.screen("#results")
        assert "argument_list" in user.screen("#preview")

    drive(project.root, flow)


def test_a_rule_runs_as_it_is_typed(project):
    async def flow(user):
        await user.click("Rule")
        await user.type(
            "id: loud\nlanguage: python\nmessage: too loud\nrule: {pattern: print($$$)}"
        )
        assert "2 findings" in user.screen("#results")
        assert "loud: too loud" in user.screen("#preview")

    drive(project.root, flow)


def test_text_is_a_regex_until_it_is_taken_literally(project):
    async def flow(user):
        await user.press("ctrl+t", "ctrl+t")
        await user.type("cart(")
        assert "Cannot search" in user.screen("#results")
        assert "`literal`" not in user.screen()
        await user.press("ctrl+l")
        assert "return Cart()" in user.selected("#results")
        assert user.marked("#preview", "match") == "Cart("

    drive(project.root, flow, SMALL)


def test_history_outlasts_the_app(project):
    async def first(user):
        await user.type("round($$$A)\n")

    async def second(user):
        await user.press("ctrl+r", "enter")
        assert "round(item.net" in user.selected("#results")

    drive(project.root, first)
    drive(project.root, second)


def test_results_follow_an_edit_and_keep_the_cursor(project):
    async def flow(user):
        await user.type("print($$$A)")
        await user.press("escape", "G")
        project.write("shop/about.py", "print('new')\n")
        await user.sees("3 matches")
        assert "item.name" in user.selected("#results")

    drive(project.root, flow)


def test_markup_and_escape_sequences_are_shown_as_text(project):
    project.write("[/tmp] \x1b[31m.rs", "#[test] v[i] [/tmp] [bold]x \x1b]0;title\x07\n")

    async def flow(user):
        await user.click("Text")
        await user.type("title")
        for box in ("#results", "#preview"):
            assert "#[test] v[i] [/tmp] [bold]x ␛]0;title␇" in user.screen(box)
            assert "[/tmp] ␛[31m.rs" in user.screen(box)
        await user.press("escape", "y")
        await user.sees("Copied [/tmp]")
        assert "\x1b" not in user.screen()

    drive(project.root, flow)


def test_many_results_in_a_long_file_and_a_minified_one(project):
    project.write("long.py", "".join(f"needle({n})\n" for n in range(50_000)))
    project.write("min.js", f"{'x;' * 50_000}haystack;{'y;' * 50_000}")

    async def flow(user):
        await user.click("Text")
        await user.type("needle")
        await user.press("escape", "G")
        assert "first 10,000" in user.screen("#results")
        assert "10000 ┃ needle(9999)" in user.screen("#preview")
        await user.press("slash")
        await user.type("haystack")
        assert user.marked("#preview", "match") == "haystack"

    drive(project.root, flow)


def test_a_rewrite_is_previewed_as_it_is_typed_and_applied_after_asking(project):
    async def flow(user):
        await user.paste("round($A, 2)")
        await user.press("ctrl+s")
        await user.paste("cents($A)")
        assert "5 +    return cents(item.net * (1 + TAX))" in user.screen("#rewrite")
        await user.press("enter")
        assert "round(" in (project.root / "shop/prices.py").read_text()
        await user.press("y")
        assert "return cents(" in (project.root / "shop/prices.py").read_text()
        await user.sees("No matches")

    drive(project.root, flow)


def test_a_row_shows_its_whole_line_and_prose_is_left_out(project):
    project.write("README.md", "Call price_of, or some_thing_else.\n")
    project.write("a.py", f"first = 1\nlong = [{'0, ' * 40}price_of]\n")

    async def flow(user):
        await user.paste("price_of")
        assert "README" not in user.screen("#results")
        assert "0, 0, price_of]" in user.selected("#results")
        assert "first = 1" in user.screen("#preview")
        assert user.marked("#preview", "match") == "price_of"

    drive(project.root, flow, SMALL)
