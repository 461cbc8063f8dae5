"""Calls through the types that Python code states."""

import pytest

from tests.index.resolution.marked import check

PROJECTS = {
    "annotations": """
--- shop.py
from typing import Generic, Iterator, Optional, Self, TypeVar
from contextlib import contextmanager
T = TypeVar("T")
class Item:
    def price(self): pass
class Gift(Item):
    def wrap(self): pass
class Box(Generic[T]):
    def get(self) -> T: pass
class Cart:
    items: list["Item"]
    def __init__(self, spare: Optional[Item]): self.spare = spare
    def __enter__(self: T) -> T: pass
    def __getitem__(self, n) -> Item: pass
    def again(self) -> Self: pass
    @property
    def last(self) -> Item | None: pass
    @classmethod
    def empty(cls): return cls(None)
    def price(self): pass
class Big(Cart):
    def haul(self): pass
async def fetch() -> tuple[Cart, Item]: pass
@contextmanager
def borrowed() -> Iterator[Item]: pass
Items = dict[str, Item]
default = Cart(None)
--- use.py
from shop import *
async def use(cart: Cart, box: Box[Item], table: Items, *more: Item):
    cart.price() #=> price shop.py:Cart.price
    cart.spare.price() #=> price shop.py:Item.price
    cart.last.price() #=> price shop.py:Item.price
    cart[0].price() #=> price shop.py:Item.price
    Big(None).again().haul() #=> haul shop.py:Big.haul
    Cart.empty().price() #=> price shop.py:Cart.price
    default.price() #=> price shop.py:Cart.price
    box.get().price() #=> price shop.py:Item.price
    [each.price() for each in more] #=> price shop.py:Item.price
    for n, each in enumerate(cart.items): each.price() #=> price shop.py:Item.price
    for key, entry in table.items(): entry.price() #=> price shop.py:Item.price
    whole, part = await fetch()
    part.price() #=> price shop.py:Item.price
    with Big(None) as big, borrowed() as lent:
        big.haul() #=> haul shop.py:Big.haul
        lent.price() #=> price shop.py:Item.price
    cart.items.append(1) #=> append external
    add_up = cart.price
    add_up() #=> price shop.py:Cart.price
""",
    "assignments": """
--- a.py
class A:
    def go(self): pass
class B:
    def go(self): pass
def make(): return A()
def vary(n): return A() if n else B()
def in_order():
    x = A()
    x.go() #=> go a.py:A.go
    x = B()
    x.go() #=> go a.py:B.go
def branches(n):
    x = A()
    if n: x = B()
    x.go() #=> go name
def loops(xs):
    x = A()
    for _ in xs:
        x.go() #=> go name
        x = B()
def closures():
    x = A()
    later = lambda: x.go() #=> go name
    x = B()
def optional(n):
    x = None
    if n: x = make()
    x.go() #=> go a.py:A.go
    vary(n).go() #=> go name
def unknown(n):
    x = A()
    x = n
    x.go() #=> go name
def result():
    made = make()
    made() #=> made name
def tested(x, y: A | B):
    if isinstance(x, A): x.go() #=> go a.py:A.go
    x.go() #=> go name
    if not isinstance(y, B): return
    y.go() #=> go a.py:B.go
class Holder:
    def __init__(self, given):
        self.sure, self.unsure = A(), A()
    def swap(self, given):
        self.unsure = given
        self.sure.go() #=> go a.py:A.go
        self.unsure.go() #=> go name
""",
    "fixtures": """
--- app.py
class App:
    def run(self): pass
class Other:
    def run(self): pass
--- tests/conftest.py
import pytest
from app import App, Other
@pytest.fixture
def app():
    yield App()
@pytest.fixture(name="other")
def make_other(): return Other()
--- tests/deep/test_a.py
import pytest
from app import Other
@pytest.fixture
def same(app): return app
def test_it(same, other):
    same.run() #=> run app.py:App.run
    other.run() #=> run app.py:Other.run
def helper(app): app.run() #=> run name
@pytest.mark.parametrize("app", [1])
def test_given(app): app.run() #=> run name
class TestOwn:
    @pytest.fixture
    def app(self): return Other()
    def test_it(self, app): app.run() #=> run app.py:Other.run
""",
    "sent and raised": """
--- a.py
import pytest
from typing import Generator, Iterator
class Ask:
    def read(self): pass
class Reply(Exception):
    def read(self): pass
def flow() -> Generator[Ask, Reply, None]:
    reply = yield Ask()
    reply.read() #=> read a.py:Reply.read
    result = yield from flow()
    result.read() #=> read name
def plain() -> Iterator[Ask]:
    reply = yield Ask()
    reply.read() #=> read name
def test_it(self):
    with pytest.raises(Reply, match="a") as caught:
        pass
    caught.value.read() #=> read a.py:Reply.read
    with self.assertRaises(Reply) as held:
        pass
    held.exception.read() #=> read a.py:Reply.read
""",
    "layouts": """
--- one/setup.cfg
[options]
package_dir =
    = lib
--- one/lib/oven/__init__.py
def heat(): pass
--- two/pyproject.toml
[tool.poetry]
packages = [{include = "whisk", from = "code"}]
--- two/code/whisk.py
def beat(): pass
--- use.py
import oven, whisk
oven.heat() #=> heat one/lib/oven/__init__.py:heat
whisk.beat() #=> beat two/code/whisk.py:beat
""",
}


@pytest.mark.parametrize("case", PROJECTS)
def test_where_calls_lead(project, workbench, case):
    check(project, workbench, PROJECTS[case])
