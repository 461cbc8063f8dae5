"""`maxResults` and `offset`, the same for every list."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from msgspec import Meta

T = TypeVar("T")

DEFAULT_RESULTS = 200
MAX_RESULTS = 10_000

MaxResults = Annotated[int, Meta(ge=1, le=MAX_RESULTS, description="Page size.")]
Offset = Annotated[int, Meta(ge=0, description="Results to skip.")]


def page(items: Sequence[T], offset: int, max_results: int) -> list[T]:
    return list(items[offset : offset + max_results])


def rest_hint(offset: int, shown: int, total: int) -> list[str]:
    """The suggestion that leads to the next page; empty on the last one."""
    end = offset + shown
    if end >= total:
        return []
    return [f"Showing {offset + 1}-{end} of {total:,}. Pass offset {end} for the next page."]
