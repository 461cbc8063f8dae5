"""Lexical scopes, and what each name is bound to in them."""

import msgspec
from tree_sitter import Node

from workbench.languages.facts import FILE, Link
from workbench.languages.reading.captures import Captures
from workbench.languages.reading.nesting import Nesting
from workbench.languages.routes import Route

# Past this many enclosing scopes a name counts as unknown, which keeps deep nesting linear.
MAX_SCOPE_DEPTH = 100

Write = tuple[int, Node, Node | None]
"""The offset from which a variable is bound, the name that binds it, and its parent if known."""


class Binding(msgspec.Struct, frozen=True, gc=False):
    route: Route | None
    original: str | None = None
    """The imported name, if this is an alias."""
    writes: list[Write] | None = None
    """For a variable or a parameter."""


UNKNOWN = Binding(None)


class LexicalScope(msgspec.Struct, gc=False, eq=False):
    kind: str
    """module, class, function or block."""
    start: int
    end: int
    parent: "LexicalScope | None"
    depth: int
    owner: int = FILE
    """The definition whose body a class or module scope is."""
    names: dict[str, Binding] = {}
    locals: dict[str, list[Write]] = {}
    """Parameters and variables, as `Binding.writes`. Outer names are hidden from the first on."""
    members: dict[str, Binding] | None = None
    """Names of a Python class body, which its methods do not see."""
    globs: tuple[Route, ...] = ()

    def enclosing(self, *kinds: str) -> "LexicalScope":
        scope = self
        while scope.kind not in kinds and scope.parent and scope.depth <= MAX_SCOPE_DEPTH:
            scope = scope.parent
        return scope


class Scopes:
    def __init__(self, captures: Captures, size: int, modules_inherit: bool) -> None:
        self.file = LexicalScope("module", 0, size, None, 0)
        self.nesting = nesting = Nesting(self.file)
        self.links: list[Link] = []
        self.reassigned: dict[str, list[Node]] = {}
        """For each variable that the file defines: the names that assign it again."""
        self.inner_names: set[str] = set()
        """Every name bound below the file's scope. Any other means the same everywhere."""
        self.has_inner_modules = False
        """Or wildcard imports in blocks: either way no name means the same everywhere."""
        self.bodies: list[LexicalScope] = []
        """Of classes and modules."""
        self._modules_inherit = modules_inherit
        ranges: list[tuple[int, int, str]] = []
        for kind in ("block", "function", "class", "module"):
            nodes = captures.plain("scope" if kind == "block" else f"scope.{kind}")
            ranges += [(node.start_byte, -node.end_byte, kind) for node in nodes]
        ranges.sort()
        for start, negated_end, kind in ranges:
            parent = nesting.advance(start)
            if kind == "block" and parent.start == start and parent.end == -negated_end:
                continue  # the body of a namespace is also a block
            scope = LexicalScope(kind, start, -negated_end, parent, parent.depth + 1)
            if kind == "module" and parent.start == start and parent.kind == "block":
                parent.kind = kind
                scope = parent
            nesting.open(start, scope.end, scope)
            if kind == "class" or kind == "module":
                self.bodies.append(scope)
                self.has_inner_modules |= kind == "module" and not modules_inherit
        nesting.finish()
        self.at = nesting.at

    def bind(self, scope: LexicalScope, name: str, binding: Binding) -> None:
        """Bind a name. One that is bound in two ways is left to the resolver, or unknown."""
        earlier = scope.names.setdefault(name, binding)
        if earlier is not binding and earlier != binding:
            route = Route("scope", scope.owner, (name,)) if scope.kind == "module" else None
            scope.names[name] = Binding(route, earlier.original or binding.original)
        if scope.parent:
            self.inner_names.add(name)

    def link(
        self, scope: LexicalScope, name: str, binding: Binding, is_public: bool = True
    ) -> None:
        """Bind a name that is no definition, such as an import, and tell other files of it."""
        if scope.kind == "module":
            self.links.append(Link(scope.owner, name, binding.route, is_public))
        if name != "*":
            self.bind(scope, name, binding)
        elif scope.kind != "module" and binding.route:
            scope.globs += (binding.route,)
            self.has_inner_modules = True

    def rebind(self, name: str, node: Node, start: LexicalScope | None = None) -> None:
        """Record an assignment to a name that was declared in `start` or around it."""
        scope: LexicalScope | None = start or self.at(node.start_byte)
        while scope and scope.depth <= MAX_SCOPE_DEPTH:
            if name in scope.locals:
                scope.locals[name].append((node.start_byte, node, None))
                return
            if scope is self.file and name in self.reassigned:
                self.reassigned[name].append(node)
                return
            if name in scope.names or not scope.parent:
                self.link(scope, name, UNKNOWN)
                return
            scope = scope.parent

    def look_up(self, name: str, scope: LexicalScope, offset: int) -> Binding:
        if scope.members and name in scope.members:
            return scope.members[name]
        if scope.depth > MAX_SCOPE_DEPTH:
            return UNKNOWN
        globs: tuple[Route, ...] = ()
        while True:
            if (writes := scope.locals.get(name)) and writes[0][0] <= offset:
                return Binding(None, None, writes)
            binding = scope.names.get(name)
            if binding and not globs:
                return binding
            if not scope.parent or (scope.kind == "module" and not self._modules_inherit):
                route = Route("scope", scope.owner, (name,), parts=globs)
                return Binding(route, binding.original if binding else None)
            if binding:
                is_receiver = binding.route and binding.route.kind == "self"
                return binding if is_receiver else Binding(None, binding.original)
            globs += scope.globs
            scope = scope.parent
