"""Renaming in Python: `__all__`, special methods, and decorators that register a name."""

import keyword
import re
from collections.abc import Iterator

from workbench.languages.catalog import Located
from workbench.languages.renaming import RenameRules

_ALL = re.compile(rb"^[ \t]*__all__\b[^\[(\n]*?(?:\[[^\]]*|\([^)]*)", re.MULTILINE)
_DECORATOR = re.compile(r"^\s*@(?:\w+\.)*(\w+)", re.MULTILINE)
_KEEP_NO_NAME = frozenset(
    """abstractmethod asynccontextmanager cache cached_property classmethod contextmanager dataclass
    deleter final lru_cache overload override property setter staticmethod""".split()  # noqa: SIM905
)


class PythonRenaming(RenameRules):
    reserved = keyword.kwlist
    empty_bases = ("object", "Generic", "Protocol", "ABC")

    def refusal(self, located: Located) -> str | None:
        is_special = re.fullmatch(r"__\w+__", located.definition.name)
        return "is a name that Python itself looks for" if is_special else None

    def listed_exports(self, source: bytes, name: str) -> Iterator[int]:
        quoted = re.compile(rb"""(?<=["'])%b(?=["'])""" % re.escape(name.encode()))
        for listing in _ALL.finditer(source):
            yield from (each.start() for each in quoted.finditer(source, *listing.span()))

    def caveats(self, located: Located, header: str, new: str) -> Iterator[str]:
        for decorator in _DECORATOR.findall(header):
            if decorator not in _KEEP_NO_NAME:
                yield f"its decorator `{decorator}` may register it under its name"
