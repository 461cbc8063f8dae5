"""What a language's own collections and wrappers hand out, written as routes."""

from collections.abc import Mapping

from workbench.languages.routes import FUNCTION, LIST, TUPLE, Route, builtin, generic
from workbench.languages.walking.targets import SELF

FIRST, SECOND, ITSELF = generic("0"), generic("1"), generic(SELF)
"""The type arguments of the value that a member is looked up on, and that value."""


def returns(result: Route | None) -> Route:
    return builtin(FUNCTION, result)


def calls_back(*parameters: Route | None, result: Route | None = None) -> Route:
    """A method whose first argument is a function of these parameters."""
    return builtin(FUNCTION, result, builtin(FUNCTION, None, *parameters))


def list_of(element: Route | None) -> Route:
    return builtin(LIST, element)


def pair(first: Route | None, second: Route | None) -> Route:
    return builtin(TUPLE, first, second)


class Library:
    """Names are listed with spaces between them. An operation is a member such as `(element)`."""

    def __init__(self, types: Mapping[str, Mapping[str, Route]]) -> None:
        self._types: dict[str, dict[str, Route]] = {}
        for type_names, members in types.items():
            by_name = {name: route for names, route in members.items() for name in names.split()}
            for type_name in type_names.split():
                self._types[type_name] = self._types.get(type_name, {}) | by_name

    def knows(self, type_name: str) -> bool:
        return type_name in self._types

    def member(self, type_name: str, name: str) -> Route | None:
        return self._types.get(type_name, {}).get(name)
