import pytest

from tests.screens.driving import SMALL, drive
from tests.screens.samples import CART, PRICES, write_shop

pytestmark = pytest.mark.needs("git")


@pytest.fixture(autouse=True)
def _shop(project):
    write_shop(project)


async def find(user, name):
    await user.press("f3")
    await user.type(name)


def test_the_finder_leads_to_a_definition_beside_its_callers(project):
    async def flow(user):
        await find(user, "prof")
        assert "fn price_of" in user.selected("#outline")
        assert "return round(item.net" in user.screen("#definition")
        calls = user.screen("#calls")
        assert calls.index("resolved Cart.total") < calls.index("name     receipt")

    drive(project.root, flow, SMALL)


def test_the_mouse_leads_from_the_file_tree_through_the_outline(project):
    async def flow(user):
        await user.click("F3 Symbols")
        await user.click("cart.py")
        await user.click("fn total")
        assert "shop/cart.py:14" in user.screen("#definition")
        await user.click("▾ shop/")
        assert "cart.py" not in user.screen("#navigator")

    drive(project.root, flow)


def test_callers_unfold_and_are_followed_back_and_forward(project):
    async def flow(user):
        await find(user, "price_of")
        await user.press("enter", "j", "l", "j", "l", "j")
        assert "resolved test_checkout" in user.selected("#calls")
        assert "assert checkout([])" in user.screen("#call-site")
        await user.press("enter")
        assert "tests/test_checkout.py:5" in user.screen("#definition")
        await user.press("b")
        assert "Callers of price_of" in user.screen("#calls")
        await user.press("f")
        assert "Callers of test_checkout" in user.screen("#calls")

    drive(project.root, flow)


def test_a_call_that_a_symbol_makes_is_followed_to_its_definition(project):
    async def flow(user):
        await find(user, "Cart.total")
        await user.press("enter", "c")
        assert "external sum" in user.selected("#calls")
        await user.press("j", "enter")
        assert "shop/prices.py:4" in user.screen("#definition")

    drive(project.root, flow)


def test_a_constructors_callers_include_the_calls_of_its_class(project):
    async def flow(user):
        await find(user, "Cart.__init__")
        assert "resolved checkout" in user.selected("#calls")

    drive(project.root, flow)


def test_one_key_shows_the_impact_of_the_changes(project):
    project.write("shop/prices.py", PRICES.replace(", 2)", ", 3)"))

    async def flow(user):
        await user.press("f3", "escape", "i")
        assert "price_of modified" in user.selected("#navigator")
        assert "test_checkout → checkout → receipt" in user.screen("#navigator")
        assert "1 name-only call not followed" in user.screen("#navigator")
        await user.press("escape")
        assert "Files" in user.screen("#navigator")

    drive(project.root, flow)


def test_an_edit_on_disk_is_followed_without_losing_the_cursor(project):
    async def flow(user):
        await find(user, "Cart.add")
        project.write("shop/cart.py", "def first():\n    Cart.add(1, 2)\n" + CART)
        await user.sees("fn first", "#outline")
        assert "fn add" in user.selected("#outline")
        assert "shop/cart.py:12" in user.screen("#definition")
        assert "first" in user.screen("#calls")
        (project.root / "shop/cart.py").unlink()
        await user.sees("PATH_NOT_FOUND", "#definition")

    drive(project.root, flow)


def test_the_finder_finds_files_too(project):
    async def flow(user):
        await user.press("f3")
        await user.paste("cart.py")
        assert "file cart.py" in user.selected("#navigator")
        assert "class Cart" in user.screen("#outline")

    drive(project.root, flow)


def test_the_impact_shows_a_removed_function_as_itself_and_a_deleted_file_as_one_row(project):
    project.write("shop/prices.py", PRICES.replace("price_of", "gross"))
    (project.root / "shop/cart.py").unlink()

    async def flow(user):
        await user.press("f3", "escape", "i")
        assert "cart.py deleted, 4 symbols" in user.screen("#navigator")
        assert "Cart.total" not in user.screen("#navigator")
        await user.click("price_of removed")
        assert "Callers of price_of" in user.screen("#calls")
        assert "receipt" in user.screen("#calls")
        assert "gross" not in user.screen("#definition")

    drive(project.root, flow)


def test_many_doubtful_uses_do_not_push_a_rename_out_of_view(project):
    project.write("shop/notes.py", "# price_of\n" * 40)

    async def flow(user):
        await user.press("f3")
        await user.paste("price_of")
        await user.press("enter", "r")
        await user.paste("gross")
        await user.press("enter")
        assert "41 places to check" in user.screen("#edit-preview")
        assert "+from shop.prices import gross" in user.screen("#edit-preview")
        await user.press("j", "l")
        assert "! shop/notes.py:1" in user.screen("#edit-preview")

    drive(project.root, flow, (80, 24))


def test_the_impact_outside_git_names_no_argument(home):
    (home / "plain").mkdir()
    (home / "plain/a.py").write_text("def a(): ...\n")

    async def flow(user):
        await user.press("f3", "f6")
        assert "no git work tree" in user.screen()
        assert "`name`" not in user.screen()

    drive(home / "plain", flow)


def test_implementations_and_a_rename_with_its_doubtful_uses(project):
    project.write("shop/gift.py", "from shop.cart import Cart\n\n\nclass Gift(Cart): ...\n")

    async def flow(user):
        await user.press("f3")
        await user.paste("Cart")
        await user.press("enter", "m")
        assert "class Gift" in user.selected("#navigator")
        await user.press("escape", "slash")
        await user.paste("price_of")
        await user.press("enter", "r")
        await user.paste("gross")
        await user.press("enter")
        assert "4 +def gross(item):" in user.screen("#edit-preview")
        assert "! shop/checkout.py:8" in user.screen("#edit-preview")
        await user.press("y")
        assert "sum(gross(item)" in (project.root / "shop/cart.py").read_text()

    drive(project.root, flow)
