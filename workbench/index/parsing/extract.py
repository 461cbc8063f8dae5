"""What the index wants to know of one file."""

from contextlib import closing

from msgspec.structs import replace

from workbench.index.parsing.reader import FileReader
from workbench.languages.facts import FileFacts, Use
from workbench.languages.language import Language


def extract(language: Language, source: bytes) -> FileFacts:
    reader = FileReader(language, source)
    unit = reader.unit
    module = replace(
        unit.module,
        links=list(dict.fromkeys(unit.scopes.links)),
        imports=list(dict.fromkeys(unit.module.imports)),
        public=unit.public,
        package=unit.package,
        unread=reader.calls.unread_definitions,
    )
    reader.close()
    return FileFacts(
        module, reader.calls.found, list(dict.fromkeys(unit.renames)), sorted(unit.topics)
    )


def find_uses(language: Language, source: bytes, name: str) -> list[Use]:
    """Every occurrence of an identifier outside strings and comments, in order."""
    from workbench.index.parsing.uses import UseFinder

    with closing(UseFinder(language, source)) as finder:
        return finder.uses(name)
