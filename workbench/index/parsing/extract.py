"""What the index wants to know of one file."""

from functools import cache
from importlib import import_module

from workbench.index.parsing.bindings import bind_names
from workbench.index.parsing.calls import Calls
from workbench.index.parsing.source_text import SourceText
from workbench.index.parsing.unit import Unit
from workbench.languages.dialect import Dialect
from workbench.languages.facts import FileFacts, Module, Use
from workbench.languages.table import Language


def extract(language: Language, source: bytes) -> FileFacts:
    unit = _read(language, source)
    calls = Calls(unit)
    module = Module(
        unit.definitions.found,
        list(dict.fromkeys(unit.scopes.links)),
        unit.bases,
        {owner: sorted(set(names)) for owner, names in unit.fields.items()},
        unit.public,
        unit.package,
        calls.unread_definitions,
    )
    return FileFacts(module, calls.found, list(dict.fromkeys(unit.renames)))


def find_uses(language: Language, source: bytes, name: str) -> list[Use]:
    """Every occurrence of an identifier outside strings and comments, in order."""
    from workbench.index.parsing.uses import uses_in

    return uses_in(_read(language, source), name)


def _read(language: Language, source: bytes) -> Unit:
    text = SourceText(source)
    unit = Unit(language, _dialect(language.family)(text), text)
    if language.family:
        bind_names(unit)
        unit.dialect.finish(unit)
    return unit


@cache
def _dialect(family: str | None) -> type[Dialect]:
    if family is None:
        return Dialect
    dialect: type[Dialect] = import_module(f"workbench.languages.{family}.dialect").DIALECT
    return dialect
