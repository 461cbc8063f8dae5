import pytest

from tests.index.asking import answer
from tests.support import codes

pytestmark = pytest.mark.needs("git")

PRICES = "def rate():\n    return 1\n\n\ndef untouched():\n    return 2\n"


@pytest.fixture
def shop(project, workbench):
    project.write("prices.py", PRICES)
    project.write("cart.py", "import prices\ndef total():\n    return prices.rate()\n")
    project.write("pay.py", "from cart import total\ndef pay(x):\n    total()\n    x.rate()\n")
    project.write("tests/test_pay.py", "from pay import pay\ndef test_pay():\n    pay(1)\n")
    project.commit()
    return workbench


def chains(items):
    return {item.name: item.via for item in items}


def test_a_change_leads_to_its_callers_and_tests(project, shop):
    assert answer(shop, "impact").changed == []
    project.write("prices.py", "\n\n" + PRICES.replace("1", "3"))
    impact = answer(shop, "impact")
    assert [(each.name, each.line, each.change) for each in impact.changed] == [
        ("rate", 3, "modified")
    ]
    assert chains(impact.affected) == {"total": ["rate"], "pay": ["rate", "total"]}
    assert chains(impact.tests) == {"test_pay": ["rate", "total", "pay"]}
    assert impact.name_only_calls == 1


def test_depth_limits_the_callers_but_not_the_tests(shop):
    impact = answer(shop, "impact", name="rate", depth=1)
    assert (list(chains(impact.affected)), list(chains(impact.tests))) == (["total"], ["test_pay"])


def test_base_counts_what_was_committed_since(project, shop):
    project.write("prices.py", PRICES + "def added(): ...\n")
    project.commit()
    project.write("new é.py", "def untracked(): ...\n")
    assert sorted(chains(answer(shop, "impact", base="HEAD~1").changed)) == ["added", "untracked"]


@pytest.mark.parametrize("base", ["nosuch", "--output=planted"])
def test_a_base_that_is_no_commit_is_refused(project, shop, base):
    assert codes(shop.call("impact", {"base": base})) == ["INVALID_ARGUMENT"]
    assert not (project.root / "planted").exists()


@pytest.mark.parametrize("whole_file", [False, True])
def test_the_callers_of_a_removed_function_are_affected(project, shop, whole_file):
    path = project.write("prices.py", PRICES.partition("\n\n\n")[2])
    if whole_file:
        path.unlink()
    impact = answer(shop, "impact")
    assert (impact.changed[0].name, impact.changed[0].change) == ("rate", "removed")
    assert "test_pay" in chains(impact.tests)


def test_a_change_outside_any_symbol_is_not_passed_over_in_silence(project, shop):
    project.write("prices.py", "import os\n" + PRICES)
    assert codes(shop.call("impact", {})) == ["CHANGED_OUTSIDE_SYMBOLS"]


def test_inline_rust_tests_are_reached_through_macros(project, workbench):
    project.write("Cargo.toml", "[package]\nname = 'a'\n")
    project.write(
        "src/lib.rs",
        "pub fn total() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    use super::*;\n"
        "    #[test]\n    fn adds() { assert_eq!(total(), 1); }\n"
        "    #[test]\n    fn other() {}\n}\n",
    )
    assert chains(answer(workbench, "impact", name="total").tests) == {"adds": ["total"]}


def test_without_a_repository_it_asks_for_a_name(workbench):
    assert "Pass `name`" in workbench.call("impact", {}).summary


def test_the_callers_that_a_renamed_file_leaves_behind_are_affected(project, shop):
    project.write("far.py", "from json import rate\ndef far():\n    rate()\n")
    project.commit()
    (project.root / "prices.py").rename(project.root / "costs.py")
    impact = answer(shop, "impact")
    assert list(chains(impact.affected)) == ["total", "pay"]
    assert list(chains(impact.tests)) == ["test_pay"]


def test_tests_are_reached_through_fixtures_and_set_up_methods(project, workbench):
    project.write("prices.py", PRICES)
    project.write(
        "conftest.py",
        "import prices\n@pytest.fixture\ndef low(): prices.rate()\n"
        "@pytest.fixture(name='cart')\ndef make(low: int): ...\n",
    )
    project.write(
        "tests/test_a.py",
        "import prices\ndef test_asks(tmp_path, cart): ...\ndef test_other(carts): ...\n"
        "class TestA:\n    def setUp(self): prices.rate()\n    def test_set_up(self): ...\n",
    )
    assert chains(answer(workbench, "impact", name="rate").tests) == {
        "test_asks": ["rate", "low", "make"],
        "test_set_up": ["rate", "TestA.setUp"],
    }


def test_it_says_that_the_readers_of_a_constant_are_not_followed(project, shop):
    project.write("prices.py", PRICES + "TAX = 1\n")
    assert codes(shop.call("impact", {})) == ["USES_NOT_FOLLOWED"]
