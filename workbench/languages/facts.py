"""What is known about one file's content, wherever the file lies. The index stores these."""

from typing import Literal

import msgspec

FILE = -1
"""Stands for the file itself, where the position of a definition is expected."""
EXPORTS = -2
"""Likewise, for what a JavaScript or TypeScript module exports."""
WHOLE = "="
"""The export that `module.exports = x` and `export = x` make."""


class Definition(msgspec.Struct, array_like=True, frozen=True, gc=False):
    name: str
    qualified_name: str
    """With the enclosing definitions and the type that a method belongs to."""
    kind: str
    line: int
    """Of the name. Lines and columns start at 1, and columns count characters."""
    column: int
    start_line: int
    """Of the whole item, with its decorators, attributes and doc comment."""
    end_line: int
    signature: str
    parent: int
    """The position of the enclosing definition in the file's list, or -1."""
    is_test: bool = False
    """A test by its own marks: an attribute, an annotation or its language's naming rule."""
    is_signature: bool = False
    """An overload or a declaration: a call means the implementation, if there is one."""
    is_member: bool = False
    """Reached only through an object or a type, never by its bare name."""
    is_local: bool = False
    """Declared in a block or a function, so that no path from outside leads to it."""


class Route(msgspec.Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    """As much of the way to a definition as one file can tell.

    It starts, by `kind`, at: the names of the module `anchor` (scope), the definition `anchor`
    (definition), an instance of the class `anchor` or its bases (self, super), or the module
    that is spelt `source` (import). From there it follows `steps`, one name each.
    """

    kind: Literal["scope", "definition", "self", "super", "import"]
    anchor: int = FILE
    steps: tuple[str, ...] = ()
    source: str = ""
    globs: "tuple[Route, ...]" = ()
    """Wildcard imports of the enclosing blocks, which hide the module's own names."""


class Link(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A name that a module binds other than by defining it. `*` is a wildcard import."""

    owner: int
    name: str
    route: Route | None
    """None when only running the program would tell."""
    is_public: bool = True


class CallSite(msgspec.Struct, array_like=True, frozen=True, gc=False):
    name: str
    """The called name as written, without its qualifier."""
    line: int
    column: int
    offset: int
    """Of the name, in the file's bytes."""
    caller: str | None
    """The qualified name of the enclosing definition."""
    caller_line: int
    """The `line` of that definition, or 0."""
    qualifier: str | None = None
    """The plain name just before it: `Cfg` in `a.Cfg.loads()` and in `Cfg::<T>::loads()`."""
    original: str | None = None
    """The imported name, when `name` is this file's alias for it."""
    route: Route | None = None
    """None when the callee is a local, or a member of a value whose type is unknown."""


class Module(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """What other files may need of this one."""

    definitions: list[Definition]
    """In source order, parents first."""
    links: list[Link] = []
    bases: dict[int, list[Route | None]] = {}
    """By definition: the bases of a class; the type of an impl block, then its trait."""
    fields: dict[int, list[str]] = {}
    """By class: the attributes that it assigns, which may hide a method."""
    public: list[str] | None = None
    """Python's `__all__`, where it is a plain list."""
    package: str = ""
    """Go's package clause."""
    unread: list[tuple[str, int]] = []
    """(name, line) of what looks like a definition, in syntax that the grammar could not read."""


class FileFacts(msgspec.Struct, frozen=True, gc=False):
    module: Module
    calls: list[CallSite]
    renames: list[tuple[str, str]]
    """(original, alias) for each name that other files can import from here under another."""


class Use(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """One occurrence of an identifier."""

    line: int
    column: int
    offset: int
    role: str
