import subprocess

import pytest

from tests.index.asking import answer
from tests.runners.projects import with_pytest
from tests.support import codes
from workbench.index.graph import dependents
from workbench.index.tools import impact_text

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


def chains(items, confidence="resolved"):
    return {item.name: item.via for item in items if item.confidence == confidence}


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


def test_the_readers_of_a_constant_are_followed(project, shop):
    project.write("prices.py", "TAX = 1\n" + PRICES.replace("return 1", "return TAX"))
    project.commit()
    project.write("prices.py", "TAX = 2\n" + PRICES.replace("return 1", "return TAX"))
    assert chains(answer(shop, "impact").tests) == {"test_pay": ["TAX", "rate", "total", "pay"]}


def test_rows_come_surest_first(project, shop):
    project.write("tests/test_a.py", "import cart\ndef test_imports(): ...\n")
    project.write("tests/test_b.py", "def test_name(x):\n    x.rate()\n")
    project.write("tests/test_c.py", "def test_unrelated(): ...\n")
    impact = answer(shop, "impact", name="rate")
    assert [(each.name, each.confidence) for each in impact.tests] == [
        ("test_pay", "resolved"),
        ("test_name", "name"),
        ("test_imports", "imports"),
    ]
    assert not impact.run_everything


def test_an_override_is_reached_through_its_base(project, workbench):
    project.write(
        "steps.py",
        "class Base:\n    def run(self): self.step()\n    def step(self): ...\n"
        "class Sub(Base):\n    def step(self): ...\n",
    )
    project.write("test_a.py", "from steps import Sub\ndef test_run():\n    Sub().run()\n")
    assert chains(answer(workbench, "impact", name="Sub.step").tests) == {
        "test_run": ["Sub.step", "Base.run"]
    }


def test_a_method_that_the_language_calls_is_reached_through_its_class(project, workbench):
    project.write("bag.py", "class Bag:\n    def __len__(self): return 1\n")
    project.write("test_a.py", "from bag import Bag\ndef test_len():\n    assert len(Bag())\n")
    assert list(chains(answer(workbench, "impact", name="__len__").tests, "name")) == ["test_len"]


def test_a_function_that_a_factory_hands_out_is_followed(project, workbench):
    project.write(
        "m.ts", "function make() { function go() {} return {go} }\nexport const {go} = make()"
    )
    project.write("m.test.ts", "import {go} from './m'\nit('goes', () => { go() })\n")
    assert list(chains(answer(workbench, "impact", name="make.go").tests)) == ["goes"]


def test_each_platforms_twin_is_reached(project, workbench):
    project.write("go.mod", "module example.test/a\n")
    for platform in ("linux", "windows"):
        project.write(f"sep_{platform}.go", "package a\nfunc sep() int { return 1 }\n")
    project.write("a_test.go", "package a\nfunc TestSep(t *T) { sep() }\nfunc TestOther(t *T) {}\n")
    first = answer(workbench, "impact", name="sep", path="sep_windows.go").tests[0]
    assert (first.name, first.confidence != "imports") == ("TestSep", True)


@pytest.mark.parametrize(("name", "text"), [("rates.json", "{}"), ("alone.py", "def f(): ...")])
def test_where_it_cannot_tell_it_says_to_run_everything(project, shop, name, text):
    project.write(name, text)
    response = shop.call("impact", {})
    assert (codes(response), response.data.run_everything) == (["RUN_EVERYTHING"], True)
    assert "0 tests" not in response.summary


def test_a_search_that_is_cut_short_says_so(shop, monkeypatch):
    monkeypatch.setattr(dependents, "MAX_WORK", 1)
    response = shop.call("impact", {"name": "rate"})
    assert (codes(response), response.data.run_everything) == (["IMPACT_INCOMPLETE"], True)


IMPORTS = {
    "c": {"m.h": "int f(void) { return 1; }", "tests/t.c": '#include "../m.h"\nvoid test_a() {}'},
    "ruby": {"m.rb": "def f; end", "test/t.rb": "require_relative '../m'\ndef test_a; end"},
    "kotlin": {"m.kt": "package p\nfun f() {}", "T.kt": "package p\n@Test fun test_a() {}"},
    "csharp": {
        "M.cs": "namespace P { class M { void f() {} } }",
        "T.cs": "using P;\nclass T { [Fact] void test_a() {} }",
    },
    "php": {
        "M.php": "<?php namespace P; class M { function f() {} }",
        "T.php": "<?php use P\\M; class T { function test_a() {} }",
    },
}


@pytest.mark.parametrize("language", IMPORTS)
def test_imports_are_followed_where_calls_are_known_by_name_only(project, workbench, language):
    for name, source in IMPORTS[language].items():
        project.write(name, source + "\n")
    assert list(chains(answer(workbench, "impact", name="f").tests, "imports")) == ["test_a"]


def test_a_recorded_run_shows_what_syntax_cannot(project, workbench):
    project.write("pyproject.toml", "[project]\nname = 'a'\n")
    project.write("prices.py", PRICES)
    project.write("test_a.py", "import prices\ndef test_a():\n    assert vars(prices)['rate']()\n")
    project.write("test_b.py", "def test_b(): ...\n")
    with_pytest(project)
    project.commit()
    impact = answer(workbench, "impact", name="rate")
    assert [each.confidence for each in impact.tests] == ["imports"]
    (command,) = impact.test_commands
    assert "1 passed" in subprocess.getoutput(f"cd '{project.root}' && {command}")
    assert answer(workbench, "test", execute=True).passed == 2
    assert [each.confidence for each in answer(workbench, "impact", name="rate").tests] == [
        "measured"
    ]


def test_of_equally_near_test_files_the_one_with_more_such_tests_is_first(project, shop):
    test = "def test_{}():\n    prices.untouched()\n"
    project.write("tests/test_a.py", "import prices\n" + test.format("a"))
    project.write("tests/test_b.py", "import prices\n" + test.format("b") + test.format("c"))
    first, second, *_ = answer(shop, "impact", name="untouched").test_files
    assert (first.surest, second.surest) == (2, 1)


def test_a_large_go_tree_is_searched_for_importers_by_the_package(project, workbench):
    for number in range(dependents.MAX_FILES_ASKED):
        project.write(f"other/f{number}.go", "package other\n")
    project.write("go.mod", "module example.test/a\n")
    project.write("db/drivers.go", "package db\nfunc init() { register() }\n")
    project.write("db/own_test.go", "package db\nfunc TestOwn(t *testing.T) {}\n")
    user = 'package app\nimport _ "example.test/a/db"\nfunc TestApp(t *testing.T) {}\n'
    project.write("app/app_test.go", user)
    impact = answer(workbench, "impact", name="db/drivers.go:2")
    assert {each.name for each in impact.tests} == {"TestOwn", "TestApp"}


def test_a_large_tree_is_searched_for_a_crate_as_code_spells_it(project, workbench):
    for number in range(dependents.MAX_FILES_ASKED):
        project.write(f"other/f{number}.go", "package other\n")
    project.write("Cargo.toml", "[workspace]\nmembers = ['shop-db', 'app']\n")
    project.write("shop-db/Cargo.toml", "[package]\nname = 'shop-db'\n")
    project.write("shop-db/src/lib.rs", "fn hook() {}\npub fn open() {}\n")
    manifest = "[package]\nname = 'app'\n[dependencies]\nshop-db = { path = '../shop-db' }\n"
    project.write("app/Cargo.toml", manifest)
    project.write("app/src/lib.rs", "use shop_db::open;\n#[test]\nfn opens() { open() }\n")
    assert [each.name for each in answer(workbench, "impact", name="hook").tests] == ["opens"]


def test_the_likeliest_tests_come_first_and_most_of_the_suite_is_one_line(project, workbench):
    project.write("filters.py", "def do_wordwrap(): ...\nALL = {'wordwrap': do_wordwrap}\n")
    plain = "".join(f"def test_{number}(): ...\n" for number in range(30))
    project.write("tests/test_a.py", f"import filters\n{plain}")
    project.write(
        "tests/test_z.py",
        "import filters\ndef test_text(): render('x|wordwrap')\ndef test_wordwrap(): ...\n",
    )
    impact = answer(workbench, "impact", name="do_wordwrap")
    assert [each.name for each in impact.tests[:2]] == ["test_wordwrap", "test_text"]
    assert impact.test_files[0].path.endswith("test_z.py")
    lines = list(impact_text.render(impact))
    assert sum("most of the suite (32 of 32 tests)" in line for line in lines) == 1
    assert len(lines) < len(impact.tests) + 5
    project.write("tests/test_b.py", plain + plain.replace("test_", "test_more_"))
    assert answer(workbench, "impact", name="do_wordwrap").suite_size is None
