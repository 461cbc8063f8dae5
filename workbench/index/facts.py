"""What is known about one file's content, wherever the file lies. The index stores these."""

import msgspec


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


class Module(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """What other files may need of this one."""

    definitions: list[Definition]
    """In source order, parents first."""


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
