"""Printing the lines around matches, each line once."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from workbench.core.rendering import Line, Span


class Surrounded(Protocol):
    path: str
    line: int
    before: list[str]
    after: list[str]


M = TypeVar("M", bound=Surrounded)


def with_context(
    matches: Sequence[M], last_line: Callable[[M], int]
) -> Iterator[tuple[M, list[Line], list[Line]]]:
    """Each match, with the lines to print above and below it."""
    path, printed = "", 0
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        if match.path != path:
            path, printed = match.path, 0
        above = enumerate(match.before, match.line - len(match.before))
        before = [_numbered(number, text) for number, text in above if number > printed]
        printed = max(printed, last_line(match))
        after = []
        for number, text in enumerate(match.after, last_line(match) + 1):
            if following and following.path == path and number >= following.line:
                break
            if number > printed:
                after.append(_numbered(number, text))
                printed = number
        yield match, before, after


def _numbered(number: int, text: str) -> Line:
    return [Span(f"{number:>6}- ", "dim"), text]
