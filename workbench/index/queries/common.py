"""What the index's tools share: their arguments, and the frame of a paged answer."""

from typing import Annotated, TypeVar

from msgspec import Meta

from workbench.core.paging import DEFAULT_RESULTS, MaxResults, Offset, rest_hint
from workbench.core.response import Record, Response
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
