"""One file while it is being read."""

from tree_sitter import Node

from workbench.index.parsing.captures import Captures
from workbench.index.parsing.definitions import Definitions
from workbench.index.parsing.preprocessor import Builds, builds_of
from workbench.index.parsing.scopes import Binding, Scopes
from workbench.index.parsing.source_text import SourceText
from workbench.languages.dialect import Dialect
from workbench.languages.facts import Route
from workbench.languages.parser import parse
from workbench.languages.table import Language


class Unit:
    def __init__(self, language: Language, dialect: Dialect, text: SourceText) -> None:
        self.language = language
        self.dialect = dialect
        self.text = text
        builds = builds_of(text.source) if language.is_preprocessed else Builds([text.source], [])
        self.blanked = builds.blanked
        self.trees = [parse(language.name, source) for source in builds.sources]
        self.captures = Captures(language, self.trees)
        self.scopes = Scopes(self.captures, len(text.raw), dialect.modules_inherit)
        self.definitions = Definitions(language, dialect, text, self.captures, self.scopes)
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

    def add_bases(self) -> None:
        for node in sorted(self.captures.nodes("base"), key=lambda node: node.start_byte):
            owner = self.definitions.nesting.at(node.start_byte)
            # The bases of a class without a name must not pass for those of the class around it.
            scope = self.scopes.at(node.start_byte)
            if owner >= 0 and scope.start <= self.definitions.spans[owner][0]:
                self.bases.setdefault(owner, []).append(self.route_of(node))

    def route_of(self, node: Node) -> Route | None:
        """Where an expression such as `a.b.C` leads."""
        _, path, is_whole = self.dialect.path_of(node)
        if not is_whole:
            return None
        start = node.start_byte
        return extend(self.scopes.look_up(path[0], self.scopes.at(start), start), path[1:])


def extend(binding: Binding, steps: tuple[str, ...]) -> Route | None:
    route = binding.route
    if route is None or not steps:
        return route
    return Route(route.kind, route.anchor, route.steps + steps, route.source, route.globs)
