"""Routes: as much of the way to a definition, or to a value's type, as one file can tell.

`cart.total()`, where `cart = Cart()` and `Cart` is imported, has the route: import `shop`, the
name `Cart`, call it, the name `total`. A route names no other file, so it cannot go stale.
"""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec.structs import replace

MAX_STEPS = 64
MAX_PARTS = 40
MAX_PART_SIZE = 60

Operation = Literal[
    "call",
    "new",
    "instance",  # of a type; the parts are its type arguments
    "class",  # of an instance
    "given",  # the parts are the type arguments of a call
    "value",  # of a variable
    "await",
    "enter",  # what `with` binds
    "async-enter",
    "unwrap",  # what an optional or a result holds
    "element",  # what a loop binds
    "key",
    "index",  # with a number, where the code has one
    "item",  # of a tuple, by number
    "parameter",  # of a function, by number
    "keyword",  # the name before it is that of an argument
    "sent",  # to a generator
]
Start = Literal[
    "scope",  # the names that are visible in the definition `anchor`
    "definition",  # the definition `anchor`
    "self",  # an instance of the class `anchor`
    "super",  # the same, seen as its bases
    "import",  # the module that is spelt `source`
    "fixture",  # what a test runner passes for the parameter `source`
    "builtin",  # an instance of the language's own type `source`, with type arguments as parts
    "generic",  # the type parameter `source`, with its bound as a part
    "either",  # one of the parts
    "both",  # all of the parts at once
]


class Step(msgspec.Struct, array_like=True, frozen=True, gc=False):
    operation: Operation
    number: int = -1
    """Of the item or the parameter; for a call, of its arguments."""
    parts: "tuple[Route | None, ...]" = ()


class Route(msgspec.Struct, array_like=True, frozen=True, gc=False):
    kind: Start
    anchor: int = -1
    steps: tuple[str, ...] = ()
    """The plain names that follow the start."""
    source: str = ""
    then: tuple[str | Step, ...] = ()
    """All that follows from the first operation on."""
    parts: "tuple[Route | None, ...]" = ()
    """For `scope`: wildcard imports of the enclosing blocks, which hide the module's names."""

    def to(self, *names: str) -> "Route":
        if self.then:
            return replace(self, then=self.then + names)
        return Route(self.kind, self.anchor, self.steps + names, self.source, (), self.parts)

    def without_last(self) -> "Route":
        if self.then:
            return replace(self, then=self.then[:-1])
        return replace(self, steps=self.steps[:-1])


CALL, NEW, INSTANCE, CLASS = Step("call"), Step("new"), Step("instance"), Step("class")
VALUE, AWAIT, ENTER, UNWRAP = Step("value"), Step("await"), Step("enter"), Step("unwrap")
ELEMENT, KEY, INDEX = Step("element"), Step("key"), Step("index")
KEYWORD, SENT = Step("keyword"), Step("sent")

# The builtin types that every language has. A function's parts are its result, then its parameters.
FUNCTION, TUPLE, LIST, MAP = "()", "(,)", "[]", "{}"
REST = "(...)"
"""As the type of a last parameter: its part is a list or a tuple of all further arguments."""

NOTHING = Route("either")
"""Null, which has no members and so never decides what a name means."""


def then(route: Route | None, *steps: str | Step) -> Route | None:
    if route is None or not steps:
        return route
    if len(route.then) > MAX_STEPS:
        return None
    names, rest = route.steps, route.then
    if rest or isinstance(steps[0], Step):
        return Route(route.kind, route.anchor, names, route.source, rest + steps, route.parts)
    for step in steps:
        if rest or not isinstance(step, str):
            rest += (step,)
        else:
            names += (step,)
    return Route(route.kind, route.anchor, names, route.source, rest, route.parts)


def builtin(name: str, *arguments: Route | None) -> Route:
    return Route("builtin", source=name, parts=parts_of(arguments))


def generic(name: str, bound: Route | None = None) -> Route:
    return Route("generic", source=name, parts=parts_of([bound]) if bound else ())


def instance(route: Route | None, arguments: Iterable[Route | None] = ()) -> Route | None:
    parts = parts_of(arguments)
    return then(route, Step("instance", parts=parts) if parts else INSTANCE)


def either(routes: Iterable[Route | None]) -> Route | None:
    """Join alternative routes. One unknown alternative makes the whole unknown."""
    distinct: dict[Route, None] = {}
    for route in routes:
        if route is None or len(distinct) >= MAX_PARTS:
            return None
        if route is not NOTHING:
            distinct[route] = None
    if len(distinct) < 2:
        return next(iter(distinct), NOTHING)
    parts = parts_of(distinct)
    return Route("either", parts=parts) if all(parts) else None


def both(routes: Iterable[Route | None]) -> Route | None:
    parts = parts_of(routes)
    return Route("both", parts=parts) if len(parts) > 1 else next(iter(parts), None)


def parts_of(routes: Iterable[Route | None]) -> tuple[Route | None, ...]:
    """Prepare routes for nesting. A large one becomes unknown, or sizes would double."""
    parts = [each if each and _size(each) <= MAX_PART_SIZE else None for each in routes]
    return tuple(parts[:MAX_PARTS])


def _size(route: Route) -> int:
    size = 2 + len(route.then)
    for part in route.parts:
        size += _size(part) if part else 1
    for step in route.then:
        if not isinstance(step, str) and step.parts:
            size += sum(_size(part) if part else 1 for part in step.parts)
    return size
