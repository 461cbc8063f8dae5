"""One file while it is being read."""

from typing import NamedTuple

from tree_sitter import Node, Query

from workbench.languages.facts import FILE, Definition, Module, Topic
from workbench.languages.parser import parse
from workbench.languages.reading.captures import Captures, Match
from workbench.languages.reading.nesting import Nesting
from workbench.languages.reading.scopes import LexicalScope, Scopes
from workbench.languages.reading.source_text import SourceText
from workbench.languages.routes import Route

MAX_EXPORT_TEXT = 120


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
        self.nodes: list[tuple[Node, Node, Match]] = []
        """For each: its node, its name's node, and the match that found it."""
        self.attributes: dict[int, str] = {}
        self.nesting = Nesting(FILE)
        self.local_variables: list[tuple[str, Node, Node]] = []
        """(role, name, declaration) of the variables that are not at the top level."""
        self.ignored: list[int] = []
        """Offsets of the names that only look like a definition's, such as `TEST`."""

    def function_at(self, position: int) -> Node:
        """A function's own node, which may be the value of a variable."""
        node, _, match = self.nodes[position]
        return match["value"][0] if "value" in match else node


class Unit:
    def __init__(
        self, grammar: str, query: Query, text: SourceText, builds: Builds, modules_inherit: bool
    ) -> None:
        self.text = text
        self.blanked = builds.blanked
        self.trees = [parse(grammar, each) for each in builds.sources]
        self.captures = Captures(query, self.trees)
        self.scopes = Scopes(self.captures, len(text.source), modules_inherit)
        self.definitions = DefinitionList()
        self.module = Module(self.definitions.found)
        """Filled while the file is read."""
        self.renames: list[tuple[str, str]] = []
        self.topics: set[tuple[Topic, str]] = set()
        self.claimed: set[int] = set()
        """Offsets of the variables that the dialect has bound, such as `self`."""
        self.imported_at: dict[int, Route | None] = {}
        """By its offset: where a name in an import or an export leads."""
        self.declared_at: dict[int, int] = {}
        """By the offset of its name: the position of a field."""
        self.outer_variables: list[tuple[LexicalScope, Node, Node | None]] = []
        """The names that a class's body binds, or a module's other than by defining them.

        Each comes with its parent, if that is known.
        """

    def add_export(self, name: str, node: Node, statement: Node) -> None:
        text = " ".join(self.text.of(statement)[:MAX_EXPORT_TEXT].split())
        self.module.exports.append((name, node.start_point[0] + 1, text))
