import pytest

from tests.index.resolution.marked import check

PROJECTS = {
    "imports": """
--- store.py
def persist(x): pass
--- src/shop/__init__.py
from . import cart
from .cart import total as grand_total
from .tax import *
--- src/shop/cart.py
def total(): pass
class Cart:
    def make(): pass
--- src/shop/tax.py
__all__ = ["rate"]
def rate(): pass
def unlisted(): pass
--- src/shop/deep/use.py
from ..cart import total
from .. import cart
total() #=> total src/shop/cart.py:total
cart.Cart.make() #=> make src/shop/cart.py:Cart.make
--- tests/test_it.py
import shop.cart, shop.cart as basket
from store import persist as keep
from shop import *
from shop import grand_total
keep(1) #=> persist store.py:persist
shop.cart.total() #=> total src/shop/cart.py:total
basket.Cart() #=> Cart src/shop/cart.py:Cart
grand_total() #=> total src/shop/cart.py:total
rate() #=> rate src/shop/tax.py:rate
unlisted() #=> unlisted name
""",
    "outside the index": """
--- cfg.py
import json, requests
from os import path
class Cfg:
    def loads(self): pass
json.loads("1") #=> loads external
requests.get() #=> get external
path.join() #=> join external
len([]) #=> len external
undefined() #=> undefined name
--- pkg/__init__.py
--- pkg/json.py
import json
def dumps(): pass
json.dumps() #=> dumps external
--- scripts/helper.py
def aid(): pass
--- scripts/run.py
import helper
helper.aid() #=> aid scripts/helper.py:aid
--- elsewhere/run.py
import helper
helper.aid() #=> aid name
""",
    "values": """
--- journal.py
def append(x): pass
--- use.py
import journal
journal.append(1) #=> append journal.py:append
d.setdefault(1, []).append(2) #=> append name
def f(journal):
    journal.append(1) #=> append name
""",
    "shadowing": """
--- a.py
def f(): pass
def parameter(f: int): f() #=> f name
def later():
    f() #=> f name
    for f in x: pass
def managed():
    with x as (y, f): f() #=> f name
def walrus():
    [(f := y) for y in x]
    f() #=> f name
def comprehension():
    [f() for f in x] #=> f name
    f() #=> f a.py:f
def nested():
    def f(): pass
    return lambda: f() #=> f a.py:nested.f
class C:
    def f(self): f() #=> f a.py:f
def swapped(): pass
def swap():
    global swapped
    swapped = f
swapped() #=> swapped name
try:
    from fast import either
except ImportError:
    def either(): pass
either() #=> either name
""",
    "classes": """
--- base.py
class Base:
    def save(self): pass
    def close(self): pass
--- a.py
from base import Base
from lib import Outside
class A(Base):
    def __init__(self): self.close = None
    def run(self):
        self.run() #=> run a.py:A.run
        self.save() #=> save base.py:Base.save
        self.close() #=> close name
        self.other.run() #=> run name
        def inner(self): self.run() #=> run name
    @staticmethod
    def alone(self): self.run() #=> run name
class B(Base):
    def save(self): super().save() #=> save base.py:Base.save
class Outer:
    class Only: pass
Only() #=> Only name
class Mixed(Outside, Base):
    def run(self): self.save() #=> save name
class Diamond(A, B):
    def go(self): self.save() #=> save name
""",
    "cycles": """
--- a.py
from b import f
from b import *
class A(A):
    def m(self): self.n() #=> n name
f() #=> f name
g() #=> g name
--- b.py
from a import f
from a import *
""",
}


@pytest.mark.parametrize("case", PROJECTS)
def test_where_calls_lead(project, workbench, case):
    check(project, workbench, PROJECTS[case])
