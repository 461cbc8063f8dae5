"""What a rename must know of a language, beyond where its names lead."""

import re
from collections.abc import Collection, Iterable

from tree_sitter import Node

from workbench.languages.catalog import Located
from workbench.languages.facts import Definition, Module, Use
from workbench.languages.reading.values import ValueReader
from workbench.languages.routes import Route


class RenameRules:
    reserved: Collection[str] = ()
    identifier = re.compile(r"[^\W\d]\w*")
    empty_bases: Collection[str] = ()
    """Types from outside that have no method to override."""
    names_files: bool = False
    """Whether a top-level type must lie in a file of its name."""
    keeps_fields_apart: bool = False
    has_shorthands: bool = False
    is_duck_typed: bool = False
    """Whether a test may pass any object that has the members which the code uses."""
    converts_structs: bool = False
    """Whether a struct may be converted to another that has the same fields."""
    called_unseen: str = "(?!)"
    """A pattern for the methods that the language calls without naming them."""
    derived_names: bytes = b"(?!)"
    """A pattern for other names that must follow NAME."""

    def is_valid(self, name: str) -> bool:
        return bool(self.identifier.fullmatch(name)) and name not in self.reserved

    def refusal(self, located: Located) -> str | None:
        """Why this definition cannot be renamed. It completes "NAME ..."."""
        return None

    def namespace(self, definition: Definition) -> str:
        """The namespace of a definition. Namesakes in different ones are unrelated."""
        if definition.kind != "field":
            return ""
        is_ownerless = definition.qualified_name == definition.name
        return "fields" if self.keeps_fields_apart or is_ownerless else ""

    def shorthand_start(self, node: Node) -> int | None:
        """Where the key would be written, if the name stands for `name: name`."""
        return None

    def route_of(self, values: ValueReader, node: Node, use: Use) -> Route | None:
        """What must be renamed together with this use, where its own route does not lead there."""
        return None

    def listed_exports(self, source: bytes, name: str) -> Iterable[int]:
        """The offsets of the name in strings that export it."""
        return ()

    def may_merge(self, module: Module, definition: Definition) -> bool:
        """Whether it may add to a type of its name that another file declares."""
        return False

    def caveats(self, located: Located, header: str, new: str) -> Iterable[str]:
        """What may depend on the name unseen. `header` is the text above it, such as decorators."""
        return ()
