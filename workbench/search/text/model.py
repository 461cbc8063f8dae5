"""The arguments and the result of `ripgrep`."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from workbench.core.paging import MAX_RESULTS
from workbench.core.response import Record
from workbench.core.tool import Params
from workbench.search.answers import MAX_PATTERN_LENGTH, BoundedOffset, ContextLines, SearchAnswer


class TextParams(Params, kw_only=True, rename=None):
    pattern: Annotated[str, Meta(min_length=1, max_length=MAX_PATTERN_LENGTH)]
    search_dir: Annotated[str | None, Meta(description="Folder or file.")] = None
    file_types: Annotated[str | list[str] | None, Meta(description='Such as "*.py".')] = None
    files_only: bool = False
    case_sensitive: bool = True
    literal: bool = False
    context: ContextLines = 0
    max_results: Annotated[int, Meta(ge=1, le=MAX_RESULTS)] | None = None
    offset: BoundedOffset = 0


class TextMatch(Record, omit_defaults=True):
    path: str
    line: int
    column: int
    end_column: int
    """Just past the line's first hit, or `column` when `text` does not hold all of it."""
    text: str
    """The line, cut around the hit when it is long."""
    before: list[str] = []
    after: list[str] = []


class TextMatches(SearchAnswer, kw_only=True):
    matches: list[TextMatch] | UnsetType = UNSET
    files: list[str] | UnsetType = UNSET
    """In place of `matches` with `files_only`."""
