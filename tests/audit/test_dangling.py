import os

import pytest

from tests.audit.auditing import audit, edited

PYTHON = {
    "shop/__init__.py": "from shop.prices import price\n",
    "shop/prices.py": "def price():\n    return 1\n\n\ndef twice():\n    return price() * 2\n",
    "shop/cart.py": "from shop import prices\n\n\ndef total(other):\n"
    "    other.price()\n    return prices.price()\n",
    "shop/views.py": "import lib\n\n\nclass Own:\n"
    "    def a(self): self.b()\n    def b(self): ...\n\n\n"
    "class View(lib.Base):\n    def c(self): self.d()\n    def d(self): ...\n",
    "main.py": "from shop import price\nimport shop.cart\n",
}


def places(project, before, after):
    response = audit(project, before, after)
    assert not response.diagnostics
    assert {each.code for each in response.data} <= {"DANGLING_REFERENCE"}
    return [f"{os.path.basename(each.path)}:{each.line} {each.name}" for each in response.data]


def after_edit(project, before, name, *replacements):
    return places(project, before, {name: edited(before[name], *replacements)})


def test_a_renamed_function_leaves_its_calls_and_imports(project):
    assert after_edit(project, PYTHON, "shop/prices.py", "def price", "def cost") == [
        "main.py:1 price",
        "__init__.py:1 price",
        "cart.py:6 price",
        "prices.py:6 price",
    ]


def test_a_dropped_reexport_and_a_deleted_module(project):
    assert places(project, PYTHON, {"shop/__init__.py": "\n"}) == ["main.py:1 price"]
    (project.root / "shop/cart.py").unlink()
    before = PYTHON | {"main.py": "from shop.cart import total\n"}
    assert places(project, before, {"shop/cart.py": None}) == ["main.py:1 total"]


def test_a_name_that_is_now_imported_in_its_place_raises_nothing(project):
    moved = ("def price():\n    return 1\n", "from lib import price\n")
    assert after_edit(project, PYTHON, "shop/prices.py", *moved) == []


@pytest.mark.parametrize("left", ["\n", None])
def test_a_removed_class_is_told_without_its_methods(project, left):
    before = {"a.py": "class Cart:\n    def add(self): ...\n"}
    before["b.py"] = "from a import Cart\n\nCart().add()\n"
    assert places(project, before, {"a.py": left}) == ["b.py:1 Cart", "b.py:3 Cart"]


def test_a_method_counts_unless_a_base_elsewhere_may_have_it(project):
    removed = ("    def b(self): ...\n", "", "    def d(self): ...\n", "")
    assert after_edit(project, PYTHON, "shop/views.py", *removed) == ["views.py:5 b"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "a.ts": "export function price() {}\n",
                "b.ts": "import { price } from './a'\nprice()\n",
            },
            ["b.ts:1 price", "b.ts:2 price"],
        ),
        (
            {
                "a.go": "package a\nfunc price() {}\n",
                "b.go": "package a\nfunc b() { price() }\n",
                "go.mod": "module a\n",
            },
            ["b.go:2 price"],
        ),
        (
            {
                "src/a.rs": "pub fn price() {}\n",
                "src/lib.rs": "mod a;\nfn b() { a::price() }\n",
                "Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n',
            },
            ["lib.rs:2 price"],
        ),
    ],
)
def test_each_language(project, files, expected):
    name = next(iter(files))
    assert after_edit(project, files, name, "price", "cost") == expected
    (project.root / name).unlink()
    assert places(project, files, {name: None}) == expected
