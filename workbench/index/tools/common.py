"""What the index's tools share: their arguments, and the frame of a paged answer."""

import os
from collections.abc import Sequence
from typing import Annotated, TypeVar

from msgspec import Meta

from workbench.core.diagnostics import Diagnostic
from workbench.core.paging import DEFAULT_RESULTS, MaxResults, Offset, rest_hint
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Params
from workbench.index.view import View

MAX_NAME_LENGTH = 1000

Name = Annotated[
    str,
    Meta(min_length=1, max_length=MAX_NAME_LENGTH, description="name, Class.method, Type::method"),
]


class ScopedParams(Params, kw_only=True):
    path: Annotated[str | None, Meta(description="File or folder. Default: current folder.")] = None
    max_results: MaxResults = DEFAULT_RESULTS
    offset: Offset = 0


class NameParams(ScopedParams, kw_only=True):
    name: Name


class Answer(Record, kw_only=True):
    total: int
    skipped: int = 0
    """Files in the scope that could not be indexed."""

    def is_empty(self) -> bool:
        return not self.total


A = TypeVar("A", bound=Answer)


def unread_warnings(view: View, places: Sequence[tuple[str, str, int]]) -> list[Diagnostic]:
    """For each (name, path, line) that looks like a definition where the grammar gave up."""
    if not places:
        return []
    shown = [f"{name} at {os.path.relpath(p, view.tree.root)}:{n}" for name, p, n in places[:5]]
    message = (
        f"This answer may lack {count(len(places), 'definition')} in syntax that is broken or "
        f"beyond the grammar. Read there: {', '.join(shown)}{', …' if places[5:] else '.'}"
    )
    return [Diagnostic("SYNTAX_UNREAD", "warning", message, *places[0][1:])]


def paged(view: View, answer: A, summary: str, offset: int, shown: int) -> Response[A]:
    answer.skipped = len(view.skipped())
    return Response(
        answer,
        summary,
        diagnostics=view.skip_warnings(),
        suggestions=rest_hint(offset, shown, answer.total),
        truncated=offset + shown < answer.total,
        found_nothing=answer.is_empty(),
    )
