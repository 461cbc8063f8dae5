"""What the index wants to know of one file."""

from workbench.index.parsing.bindings import bind_names
from workbench.index.parsing.calls import CallReader
from workbench.index.parsing.definitions import DefinitionReader
from workbench.languages.facts import FileFacts, Module, Use
from workbench.languages.language import Language
from workbench.languages.parser import compiled_query, parse
from workbench.languages.reading.captures import Captures
from workbench.languages.reading.dialect import Dialect
from workbench.languages.reading.scopes import Scopes
from workbench.languages.reading.source_text import SourceText
from workbench.languages.reading.unit import Unit


def extract(language: Language, source: bytes) -> FileFacts:
    unit, dialect = _read(language, source)
    calls = CallReader(unit, dialect)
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

    return uses_in(*_read(language, source), name)


def _read(language: Language, source: bytes) -> tuple[Unit, Dialect]:
    text = SourceText(source)
    dialect = language.dialect()(text)
    builds = dialect.builds()
    trees = [parse(language.name, each) for each in builds.sources]
    captures = Captures(compiled_query(language.name, tuple(language.queries)), trees)
    unit = Unit(
        text, builds, trees, captures, Scopes(captures, len(source), dialect.modules_inherit)
    )
    DefinitionReader(language, dialect, unit).read()
    if dialect.binds_names:
        bind_names(unit, dialect)
        dialect.finish(unit)
    return unit, dialect
