"""Renaming in Go, where a capital exports a name and a method fits interfaces unsaid."""

from collections.abc import Iterator

from workbench.languages.catalog import Located
from workbench.languages.renaming import RenameRules

_RESERVED = """_ break case chan const continue default defer else fallthrough for func go goto if
    import interface map package range return select struct switch type var"""


class GoRenaming(RenameRules):
    reserved = _RESERVED.split()
    converts_structs = True
    derived_names = rb"Example(?:\w+_)?NAME(?:_\w+)?"

    def refusal(self, located: Located) -> str | None:
        is_special = located.definition.qualified_name in ("init", "main", "TestMain")
        return "is a name that Go itself looks for" if is_special else None

    def caveats(self, located: Located, header: str, new: str) -> Iterator[str]:
        definition = located.definition
        if definition.name[0].isupper() and not new[0].isupper():
            yield "other packages cannot see a name in lower case"
        if definition.name[0].isupper() and definition.kind in ("method", "field"):
            yield "an interface from outside the project, or reflection, may need this name"
