"""The tests and modules that one Rust file declares."""

import msgspec


class TestItem(msgspec.Struct, frozen=True, array_like=True):
    name: str
    """With the inline modules around it."""
    line: int
    conditions: tuple[str, ...]
    plain: bool
    """No macro has a say, so it runs under exactly this name."""
    nested: bool = False


class ModuleLink(msgspec.Struct, frozen=True, array_like=True):
    """A `mod name;`, an `include!` (which has no name), or an automod folder (named "*")."""

    name: str | None
    path: str | None
    modules: tuple[str, ...]
    folders: tuple[str, ...]
    """Those of the inline modules around it, which `#[path]` can rename."""
    conditions: tuple[str, ...]
    in_macro: bool = False


class Declarations(msgspec.Struct, array_like=True):
    tests: list[TestItem] = []
    links: list[ModuleLink] = []
    doc_example: int | None = None
    """The line of the first example that rustdoc would run."""
    test_spans: list[tuple[int, int]] = []
    """The byte ranges of test functions and `#[cfg(test)]` items."""
    test_macros: list[str] = []
    """The `macro_rules!` that write tests."""
    invocations: list[tuple[str, TestItem]] = []
    """Each macro used as an item, and the test that it stands for if that macro writes tests."""
