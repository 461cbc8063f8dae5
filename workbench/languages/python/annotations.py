"""Annotations, read from their text, since any part of one may be in quotes."""

import re
from collections.abc import Callable

from workbench.languages.routes import (
    CLASS,
    FUNCTION,
    NOTHING,
    TUPLE,
    Route,
    builtin,
    either,
    instance,
    then,
)

MAX_ANNOTATION = 600
MAX_BRACKETS = 8

_TOKEN = re.compile(r"[\w.]+|[\[\],|]")
_COMMENT = re.compile(r"#[^\n]*")
_WRAPPERS = frozenset(
    {"Annotated", "Final", "ClassVar", "Required", "NotRequired", "ReadOnly", "InitVar", "Mapped"}
)
_OPEN = frozenset({"Any", "object", "TypeAlias"})


class Annotation:
    def __init__(self, text: str, route_of: Callable[[str], Route | None]) -> None:
        """Prepare to read annotations, with `route_of` to tell where a dotted name leads."""
        tokens = _TOKEN.findall(_COMMENT.sub("", text)) if len(text) <= MAX_ANNOTATION else []
        self._tokens = tokens[::-1]
        self._route_of = route_of
        self.route = self._union(0)
        """To a value of the type."""

    def _takes(self, token: str) -> bool:
        return self._tokens[-1:] == [token] and bool(self._tokens.pop())

    def _union(self, depth: int) -> Route | None:
        routes = [self._single(depth)]
        while self._takes("|"):
            routes.append(self._single(depth))
        return either(routes) if len(routes) > 1 else routes[0]

    def _arguments(self, depth: int) -> list[Route | None]:
        """Read type arguments up to the closing bracket."""
        routes = []
        while self._tokens and not self._takes("]"):
            routes.append(self._union(depth + 1))
            self._takes(",")
        return routes

    def _single(self, depth: int) -> Route | None:
        if depth > MAX_BRACKETS or not self._tokens:
            self._tokens.clear()
            return None
        dotted = self._tokens.pop()
        if dotted == "[":
            return builtin(TUPLE, *self._arguments(depth))
        name = dotted.rpartition(".")[2]
        arguments = self._arguments(depth) if self._takes("[") else []
        first = arguments[0] if arguments else None
        if name == "None":
            return NOTHING
        if name in _OPEN or not name.isidentifier():
            return None
        if name in ("Optional", "Union"):
            return either(arguments or [None])
        if name in _WRAPPERS:
            return first
        if name in ("type", "Type"):
            return then(first, CLASS)
        if name == "Literal":
            return builtin("str")
        if name == "Callable":
            return builtin(
                FUNCTION, arguments[-1] if arguments else None, *(first.parts if first else ())
            )
        if name in ("tuple", "Tuple") and len(arguments) > 1 and arguments[-1]:
            return builtin(TUPLE, *arguments)
        return instance(self._route_of(dotted), arguments)
