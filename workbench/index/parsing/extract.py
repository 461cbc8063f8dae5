"""What the index wants to know of one file."""

from contextlib import closing

from workbench.index.parsing.reader import FileReader
from workbench.languages.facts import FileFacts, Use
from workbench.languages.language import Language


def extract(language: Language, source: bytes) -> FileFacts:
    with closing(FileReader(language, source)) as reader:
        unit, calls = reader.unit, reader.calls.found
    unit.module.links = list(dict.fromkeys(unit.scopes.links))
    unit.module.imports = list(dict.fromkeys(unit.module.imports))
    return FileFacts(unit.module, calls, list(dict.fromkeys(unit.renames)), sorted(unit.topics))


def find_uses(language: Language, source: bytes, name: str) -> list[Use]:
    """Every occurrence of an identifier outside strings and comments, in order."""
    from workbench.index.parsing.uses import UseFinder

    with closing(UseFinder(language, source)) as finder:
        return finder.uses(name)
