"""What is known about one file's content, wherever the file lies. The index stores these."""

from typing import Literal

import msgspec

from workbench.languages.routes import Route

FILE = -1
"""Stands for the file itself, where the position of a definition is expected."""
EXPORTS = -2
"""Likewise, for what a JavaScript or TypeScript module exports."""
FIRST_FIELD = 1 << 22
"""The position of a module's first field, which is past that of any definition."""
Topic = Literal["definitions", "fields", "subtypes", "required", "includes"]
"""What files can be looked up by: they define the name, have a field of it, derive from or
implement the type of that name, have an interface or a trait with such a method, or take a file of
that name for a module."""
FIXTURE = "(fixture) "
"""Starts the name of a link to a fixture that is not called as its function is."""
UNDERLYING = "(underlying)"
"""The field for what a type is made of or acts as: a slice, a function, an index signature."""
EXPECTED = "(expected)"
"""The field for the type that its place gives to an object with methods."""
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
    role: str = ""
    """What a function is besides: `property`, `constructor` or `fixture`."""


class Field(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A field, or a type that has no name. Their positions count from FIRST_FIELD."""

    name: str
    """Empty for a type, and in brackets for what only a walker asks for, such as `(call)`."""
    owner: int
    line: int
    column: int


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
    """None when the file does not tell what the callee is."""
    is_local: bool = False
    """The name is that of a variable or a parameter."""


class Module(msgspec.Struct, array_like=True, gc=False):
    """What other files may need of this one."""

    definitions: list[Definition]
    """In source order, parents first."""
    links: list[Link] = []
    bases: dict[int, list[Route | None]] = {}
    """By definition: the bases of a class; the type of an impl block, then its trait."""
    fields: list[Field] = []
    owners: dict[int, int] = {}
    """By method: the type without a name that it belongs to."""
    values: dict[int, Route] = {}
    """What a variable or a field holds, a function returns, or a type alias stands for."""
    parameters: dict[int, tuple[Route | None, ...]] = {}
    generics: dict[int, tuple[str, ...]] = {}
    """The names of type parameters."""
    imports: list[Route] = []
    """From every scope, with those that bind no name."""
    exports: list[tuple[str, int, str]] = []
    """(name, line, statement) of what the file hands on from other files."""
    public: list[str] | None = None
    """Python's `__all__`, where it is a plain list."""
    package: str = ""
    """The package or namespace that the file declares."""
    unread: list[tuple[str, int]] = []
    """(name, line) of what looks like a definition, in syntax that the grammar could not read."""


class FileFacts(msgspec.Struct, frozen=True, gc=False):
    module: Module
    calls: list[CallSite]
    renames: list[tuple[str, str]]
    """(original, alias) for each name that other files can import from here under another."""
    topics: list[tuple[Topic, str]] = []


class Use(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """One occurrence of an identifier."""

    line: int
    column: int
    offset: int
    role: str
    route: Route | None = None
    is_local: bool = False
    """The name is that of a variable or a parameter."""
    caller: str | None = None
    caller_line: int = 0
