"""What a rename must know of a language, beyond where its names lead."""

import re
from collections.abc import Collection, Iterable

from tree_sitter import Node

from workbench.languages.catalog import Located


class RenameRules:
    reserved: Collection[str] = ()
    identifier = re.compile(r"[^\W\d]\w*")
    empty_bases: Collection[str] = ()
    """Types from outside that have no method to override."""
    names_files: bool = False
    """Whether a top-level type must lie in a file of its name."""

    def is_valid(self, name: str) -> bool:
        return bool(self.identifier.fullmatch(name)) and name not in self.reserved

    def refusal(self, located: Located) -> str | None:
        """Why this definition cannot be renamed. It completes "NAME ..."."""
        return None

    def respelled(self, node: Node, old: str, new: str) -> str:
        """What replaces one use, where the name may do two jobs at once."""
        return new

    def listed_exports(self, source: bytes, name: str) -> Iterable[int]:
        """The offsets of the name in strings that export it."""
        return ()

    def caveats(self, located: Located, header: str, new: str) -> Iterable[str]:
        """What may depend on the name unseen. `header` is the text above it, such as decorators."""
        return ()
