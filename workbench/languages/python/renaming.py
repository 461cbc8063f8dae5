"""Renaming in Python: `__all__`, special methods, and decorators that register a name."""

import keyword
import re
from collections.abc import Iterator

from tree_sitter import Node

from workbench.languages.catalog import Located
from workbench.languages.facts import FILE, Use
from workbench.languages.reading.unit import Unit
from workbench.languages.reading.values import ValueReader
from workbench.languages.renaming import RenameRules
from workbench.languages.routes import NOTHING, Route

_ALL = re.compile(rb"^[ \t]*__all__\b[^\[(\n]*?(?:\[[^\]]*|\([^)]*)", re.MULTILINE)
_DECORATOR = re.compile(r"^[ \t]*@(?:\w+\.)*(\w+)", re.MULTILINE)
_MANGLED = re.compile(r"__\w*(?<!__)")
_PASS_KEYWORDS_ON = (
    *("dataclasses", "copy", "attr", "attrs", "functools"),
    *("types", "argparse", "mock", "unittest", "unittest.mock"),
)
_FILE_METHODS = ("read", "readline", "readinto", "write", "flush", "seek", "tell", "fileno")
_KEEP_NO_NAME = frozenset(
    """abstractmethod asynccontextmanager cache cached_property classmethod contextmanager dataclass
    deleter final lru_cache overload override property setter staticmethod""".split()  # noqa: SIM905
)


class PythonRenaming(RenameRules):
    reserved = keyword.kwlist
    empty_bases = ("object", "Generic", "Protocol", "ABC")
    is_duck_typed = True
    called_unseen = r"__\w+__"
    derived_names = rb"_\w+(?=__)NAME"

    def refusal(self, located: Located) -> str | None:
        is_special = re.fullmatch(r"__\w+__", located.definition.name)
        return "is a name that Python itself looks for" if is_special else None

    def route_of(self, values: ValueReader, node: Node, use: Use) -> Route | None:
        """Route a variable, of which a module or a class has one however often it is assigned."""
        unit = values.unit
        name, scope, parent = unit.text.of(node), unit.scopes.at(use.offset), node.parent
        if parent is None or use.role in ("definition", "import"):
            return None
        if parent.type == "keyword_argument" and parent.children[0] == node:
            return NOTHING if _passes_keywords_on(parent, use) else None
        if parent.type == "attribute" and parent.children[0] != node:
            return None
        if scope.members and name in scope.members:
            owner, defined_by = scope.owner, use.offset
        elif _is_global(unit, name, use):
            owner, defined_by = FILE, len(unit.text.source)
        else:
            return None
        for position, found in enumerate(unit.definitions.found):
            is_made = unit.definitions.spans[position][1] <= defined_by
            if (found.name, found.parent) == (name, owner) and is_made:
                return Route("definition", position)
        return None

    def listed_exports(self, source: bytes, name: str) -> Iterator[int]:
        quoted = re.compile(rb"""(?<=["'])%b(?=["'])""" % re.escape(name.encode()))
        for listing in _ALL.finditer(source):
            yield from (each.start() for each in quoted.finditer(source, *listing.span()))

    def caveats(self, located: Located, header: str, new: str) -> Iterator[str]:
        if _MANGLED.fullmatch(new) and not _MANGLED.fullmatch(located.definition.name):
            yield "inside a class, Python changes a name that starts with two underscores"
        if located.definition.kind == "method" and located.definition.name in _FILE_METHODS:
            yield "a library that takes the object for a file calls it by this name"
        for decorator in _DECORATOR.findall(header):
            if decorator not in _KEEP_NO_NAME:
                yield f"its decorator `{decorator}` may register it under its name"


def _is_global(unit: Unit, name: str, use: Use) -> bool:
    """Whether it is the module's variable. An import of the name would need an alias."""
    imports = (e for e in unit.scopes.links if e.route and e.route.kind == "import")
    if any(each.name == name and each.route and each.route.steps == (name,) for each in imports):
        return False
    if not use.is_local:
        return use.route is not None and (use.route.kind, use.route.anchor) == ("scope", FILE)
    function = unit.scopes.at(use.offset).enclosing("function")
    return any(
        unit.text.of(each) == name and unit.scopes.at(each.start_byte) is function
        for each in unit.captures.nodes("global")
    )


def _passes_keywords_on(keyword: Node, use: Use) -> bool:
    """Whether keywords may go on to a class, as by `replace`, `partial`, a dict or a mock."""
    call = keyword.parent.parent if keyword.parent else None
    callee = (call.children[0].text or b"") if call else b""
    is_mapping = callee.rpartition(b".")[2] in (b"dict", b"OrderedDict", b"defaultdict", b"update")
    return is_mapping or bool(use.route and use.route.source in _PASS_KEYWORDS_ON)
