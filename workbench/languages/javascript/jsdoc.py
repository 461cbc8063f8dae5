"""The types in JSDoc comments, which are how plain JavaScript states them."""

import re
from collections.abc import Callable, Sequence

from workbench.languages.routes import LIST, NOTHING, Route, builtin, either, instance

MAX_COMMENT = 4000
MAX_HEAD = 160
MAX_BRACKETS = 6

# What may stand between a comment and the node that it is about, such as `export const a = `.
_HEAD = re.compile(r"\s*(?>(?:(?:[\w$.#]+|[=:])[ \t]*)*)\Z")
_TOKEN = re.compile(r"""import\(["'][^"']*["']\)[\w$.]*|[\w$]+(?:\.[\w$]+)*|\[\]|[^\s?!=.]""")
_IMPORTED = re.compile(r"""import\(["']([^"']*)["']\)\.?(.*)""")
_PRIMITIVES = ("string", "number", "boolean")


def documented_type(raw: str, offset: int, tag: str, name: str) -> str | None:
    """The text between the braces of `@tag {type} name`, in the comment before an offset."""
    end = raw.rfind("*/", max(0, offset - MAX_HEAD), offset)
    if end < 0 or not _HEAD.match(raw, end + 2, offset):
        return None
    start = raw.rfind("/**", max(0, end - MAX_COMMENT), end)
    named = rf"\s*\[?{re.escape(name)}(?![\w$.])" if name else ""
    found = re.search(rf"@{tag}\s*\{{([^{{}}]*)\}}{named}", raw[start:end]) if start >= 0 else None
    return found[1] if found else None


class DocType:
    """Names, unions, arrays and type arguments. Anything else is unknown."""

    def __init__(
        self, text: str, named: Callable[[str, Sequence[Route | None]], Route | None]
    ) -> None:
        self._tokens = _TOKEN.findall(text)[::-1]
        self._named = named
        route = self._union(0)
        self.route = None if self._tokens or text.startswith("...") else route

    def _takes(self, token: str) -> bool:
        return self._tokens[-1:] == [token] and bool(self._tokens.pop())

    def _union(self, depth: int) -> Route | None:
        routes = [self._single(depth)]
        while self._takes("|"):
            routes.append(self._single(depth))
        return either(routes)

    def _single(self, depth: int) -> Route | None:
        if depth > MAX_BRACKETS or not self._tokens:
            return None
        if self._takes("("):
            route = self._union(depth + 1)
            self._takes(")")
        else:
            route = self._name(self._tokens.pop(), depth)
        while self._takes("[]"):
            route = builtin(LIST, route)
        return route

    def _name(self, name: str, depth: int) -> Route | None:
        arguments = []
        if self._takes("<"):
            arguments.append(self._union(depth + 1))
            while self._takes(","):
                arguments.append(self._union(depth + 1))
            self._takes(">")
        if imported := _IMPORTED.match(name):
            steps = tuple(filter(None, imported[2].split(".")))
            return instance(Route("import", steps=steps, source=imported[1]), arguments)
        if name in ("null", "undefined", "void"):
            return NOTHING
        if name in _PRIMITIVES:
            return builtin(name)
        is_type = name[0].isalpha() and name not in ("any", "unknown", "object", "Object", "this")
        return self._named(name, arguments) if is_type else None
