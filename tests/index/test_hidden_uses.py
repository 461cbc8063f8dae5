"""Uses that plain syntax hides: in templates, behind relations, and under another type's name."""

import pytest

from tests.index.asking import answer, calls, definitions
from tests.index.resolution.marked import check
from tests.support import codes


@pytest.mark.parametrize("tool", ["references", "callers"])
@pytest.mark.parametrize(
    ("path", "text", "is_told"),
    [
        ("web/cart.html", "<b>{{ cart.total }}</b>", True),
        ("templates/mail é.txt", "\ufeff{{ cart.total }}\r\n", True),
        ("jobs.yaml", "run: shop.total\n", True),
        ("pyproject.toml", '[project.scripts]\nsum = "shop:total"\n', True),
        ("jobs.yaml", "total: 3\n", False),
        ("web/cart.html", "{{ cart.subtotal }}", False),
        ("README.md", "The total.", False),
    ],
)
def test_a_name_in_a_file_that_is_not_read_is_told(project, workbench, tool, path, text, is_told):
    project.write("shop.py", "def total(): ...\n")
    project.write(path, "")
    assert codes(workbench.call(tool, {"name": "total"})) == []
    project.write(path, text)
    for name in ("total", "shop.py:1"):
        assert codes(workbench.call(tool, {"name": name})) == ["UNSUPPORTED_SOURCE"] * is_told
    assert codes(workbench.call("def", {"name": "total"})) == []


def test_calls_through_the_relations_and_queries_of_models(project, workbench):
    text = """
--- site/shop/models.py
from django.conf import settings
from django.db import models
class Line(models.Model):
    cart = models.ForeignKey("Cart", models.CASCADE)
class Cart(models.Model):
    parent = models.ForeignKey("self", models.CASCADE)
    def total(self): pass
class Odd(Cart):
    objects = make_manager()
class Odder(Odd): pass
--- site/old/models.py
class Cart:
    def total(self): pass
--- site/pay/models.py
from django.conf import settings
from django.db import models
from django.shortcuts import get_object_or_404
from ..shop.models import Cart, Line, Odder
class Bill(models.Model):
    cart = models.ForeignKey(Cart, models.CASCADE)
    first = models.OneToOneField(on_delete=models.CASCADE, to="shop.Cart")
    carts = models.ManyToManyField(Cart)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    lost = models.ForeignKey("gone.Cart", models.CASCADE)
    def pay(self, line: Line):
        self.cart.total() #=> total site/shop/models.py:Cart.total
        self.first.parent.total() #=> total site/shop/models.py:Cart.total
        line.cart.total() #=> total site/shop/models.py:Cart.total
        for each in self.carts.filter(paid=False):
            each.total() #=> total site/shop/models.py:Cart.total
        Cart.objects.order_by("id").first().total() #=> total site/shop/models.py:Cart.total
        get_object_or_404(Cart, id=1).total() #=> total site/shop/models.py:Cart.total
        self.cart.bill_set.get().cart.total() #=> total site/shop/models.py:Cart.total
        self.user.total() #=> total name
        self.lost.total() #=> total name
        self.carts.total() #=> total name
        Cart.objects.values().first().total() #=> total name
        Odder.objects.get().total() #=> total name
"""
    check(project, workbench, text)


REASSIGNED = {
    "a.py": "class Disk:\n def save(self): ...\nclass Cloud:\n def save(self): ...\n"
    "class Tape:\n def save(self): ...\n"
    "class Job:\n def __init__(self): self.store = Disk()\n def run(self): self.store.save()\n"
    "class Remote(Job):\n def __init__(self): self.store = Cloud()\n",
    "a.js": "class Disk {\n save() {} }\nclass Cloud {\n save() {} }\nclass Tape {\n save() {} }\n"
    "class Job {\n store = new Disk();\n run() { this.store.save() } }\n"
    "class Remote extends Job {\n store = new Cloud() }\n",
}


@pytest.mark.parametrize("path", REASSIGNED)
def test_a_field_that_a_subclass_reassigns_may_run_the_other_type(project, workbench, path):
    project.write(path, REASSIGNED[path])
    assert calls(workbench, "Disk.save") == [(f"{path}:9", "resolved")]
    assert calls(workbench, "Cloud.save") == [(f"{path}:9", "name")]
    assert calls(workbench, "Tape.save") == []
    uses = answer(workbench, "references", name="Cloud.save").references
    assert [(use.line, use.confidence) for use in uses] == [(4, "resolved"), (9, "name")]


def test_an_embedded_type_from_outside_may_complete_an_interface(project, workbench):
    project.write("go.mod", "module shop\n")
    project.write(
        "a.go",
        'package shop\nimport "io"\ntype Store interface { Save(); Close() error }\n'
        "type Disk struct { io.Closer }\nfunc (d Disk) Save() {}\n"
        "type Tape struct {}\nfunc (t Tape) Save() {}\nfunc run(s Store) { s.Save() }\n",
    )
    assert calls(workbench, "Disk.Save") == [("a.go:8", "name")]
    assert calls(workbench, "Tape.Save") == []


def heirs(workbench, name):
    response = workbench.call("implementations", {"name": name})
    return [each.name for each in response.data.implementations], codes(response)


def test_a_ruby_mixin_is_the_one_that_its_place_and_its_qualifier_mean(project, workbench):
    project.write("shop.rb", "module Shop::Priced; end\nclass Shop::Item; end\n")
    project.write("tax.rb", "module Tax\n module Priced; end\n module Comparable; end\nend\n")
    project.write(
        "use.rb",
        "class Book < Shop::Item\n include Shop::Priced\n include Comparable\nend\n"
        "module Tax\n class Rate\n  include Priced\n end\nend\n"
        "class Gem\n include Money::Priced\nend\n",
    )
    assert heirs(workbench, "Shop::Item") == (["Book"], [])
    assert heirs(workbench, "Shop::Priced") == (["Book"], [])
    assert heirs(workbench, "Tax::Priced") == (["Rate"], [])
    assert heirs(workbench, "Tax::Comparable") == (["Book"], ["BASE_BY_NAME"])


def test_a_base_with_namesakes_is_told_apart_or_labelled(project, workbench):
    project.write("a.hpp", "namespace a { struct Base {}; }\nnamespace b { struct Base {}; }\n")
    project.write("b.cpp", "struct One : a::Base {};\n")
    assert heirs(workbench, "a::Base") == (["One"], [])
    project.write("c.cpp", "using namespace b;\nstruct Two : Base {};\n")
    assert heirs(workbench, "b::Base") == (["Two"], ["BASE_BY_NAME"])


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("operator-", "a.operator-(a)"),
        ("operator-", "p->operator-(a)"),
        ("operator-", "a.Money::operator-(a)"),
        ("operator()", "a.operator()(a)"),
        ("operator[]", "operator[](a)"),
        ("operator[]", "return operator[](a)"),
        ("operator ==", "a.operator==(a); /* a.operator==(a) */"),
        ("operator==", "a.operator == (a)"),
        ("~Money", "p->~Money()"),
    ],
)
def test_an_operator_or_a_destructor_is_called_by_its_name(project, workbench, name, call):
    project.write("a.cpp", f"struct Money {{ {name}() {{}} }};\nvoid f() {{ {call}; }}\n")
    assert calls(workbench, f"Money::{name}") == [("a.cpp:2", "name")]


def test_an_assigned_function_is_found_under_its_object(project, workbench):
    project.write(
        "a.js",
        "cart.total = function () {};\napp.bill.total = () => 1;\n"
        "Box.prototype.total = function total() {};\n",
    )
    assert definitions(workbench, "cart.total") == ["a.js:1"]
    assert definitions(workbench, "app.bill.total") == ["a.js:2"]
    assert definitions(workbench, "Box.prototype.total") == ["a.js:3"]
    assert definitions(workbench, "other.total") == []
