"""The tests that the sources declare, in a form that can be cached."""

import re

import msgspec

from workbench.languages.suites import DeclaredTest, text_of

_CLAIM = re.compile(r"\b(?:assert\w*|raises|expect)\b")


class SourceTest(msgspec.Struct, frozen=True, array_like=True):
    name: str
    parents: tuple[str, ...]
    line: int
    start_line: int
    """That of its first decorator."""
    end_line: int
    uncollected: str | None = None
    skips: tuple[str, ...] = ()
    is_focused: bool = False
    has_computed_name: bool = False
    asserts: bool = True


def source_test(test: DeclaredTest) -> SourceTest:
    return SourceTest(
        test.name,
        test.parents,
        test.line,
        test.start_line,
        test.end_line,
        test.uncollected,
        tuple(test.skips),
        test.is_focused,
        test.has_computed_name,
        bool(_CLAIM.search(text_of(test.body))),
    )
