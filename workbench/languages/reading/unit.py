"""One file while it is being read."""

from typing import NamedTuple

from tree_sitter import Node, Tree

from workbench.languages.facts import FILE, Definition, Route
from workbench.languages.reading.captures import Captures
from workbench.languages.reading.nesting import Nesting
from workbench.languages.reading.scopes import Binding, Scopes
from workbench.languages.reading.source_text import SourceText


class Builds(NamedTuple):
    """The sources to parse, where one file holds several by `#if`."""

    sources: list[bytes]
    """Together they hold every branch. What one leaves out is blank, so offsets agree."""
    blanked: list[tuple[int, int]]
    """The directives and annotations, which no build holds."""


class DefinitionList:
    """A file's definitions, with what reading needs and the index does not store."""

    def __init__(self) -> None:
        self.found: list[Definition] = []
        self.spans: list[tuple[int, int, int]] = []
        """For each: its start, its end, and the offset of its name."""
        self.attributes: dict[int, str] = {}
        self.nesting = Nesting(FILE)
        self.local_variables: list[tuple[str, Node]] = []
        """(role, name) of the variables that are not at the top level."""
        self.ignored: list[int] = []
        """Offsets of the names that only look like a definition's, such as `TEST`."""


class Unit:
    def __init__(
        self,
        text: SourceText,
        builds: Builds,
        trees: list[Tree],
        captures: Captures,
        scopes: Scopes,
    ) -> None:
        self.text = text
        self.blanked = builds.blanked
        self.trees = trees
        self.captures = captures
        self.scopes = scopes
        self.definitions = DefinitionList()
        self.claimed: set[int] = set()
        """Offsets of the variables that the dialect has bound, such as `self`."""
        self.required: list[int] = []
        """Offsets of the variables that are imports in all but syntax."""
        self.renames: list[tuple[str, str]] = []
        self.bases: dict[int, list[Route | None]] = {}
        self.fields: dict[int, list[str]] = {}
        self.public: list[str] | None = None
        self.package = ""

    def add_field(self, owner: int, name: str) -> None:
        if owner >= 0:
            self.fields.setdefault(owner, []).append(name)


def extend(binding: Binding, steps: tuple[str, ...]) -> Route | None:
    route = binding.route
    if route is None or not steps:
        return route
    return Route(route.kind, route.anchor, route.steps + steps, route.source, route.globs)
