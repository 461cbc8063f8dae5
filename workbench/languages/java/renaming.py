"""Renaming in Java, where a class gives its name to its file."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from workbench.languages.catalog import Located
from workbench.languages.facts import Use
from workbench.languages.reading.values import ValueReader
from workbench.languages.renaming import RenameRules
from workbench.languages.routes import Route

_RESERVED = """_ abstract assert boolean break byte case catch char class const continue default do
    double else enum extends false final finally float for goto if implements import instanceof int
    interface long native new null package private protected public return short static strictfp
    super switch synchronized this throw throws transient true try void volatile while"""


class JavaRenaming(RenameRules):
    reserved = _RESERVED.split()
    identifier = re.compile(r"(?!\d)[\w$]+")
    names_files = True
    keeps_fields_apart = True
    called_unseen = "clone|equals|finalize|hashCode|main|toString"

    def caveats(self, located: Located, header: str, new: str) -> Iterator[str]:
        if (located.definition.kind, located.definition.name) == ("method", "value"):
            yield "an annotation may give its `value` without naming it"

    def route_of(self, values: ValueReader, node: Node, use: Use) -> Route | None:
        """Route a class in the middle of an import, as in `import static shop.Cart.total`."""
        if use.role != "import" or use.route or node.parent is None:
            return None
        written = values.text.source[node.parent.start_byte : node.end_byte].decode(
            errors="replace"
        )
        return Route("import", source="".join(written.split()))
