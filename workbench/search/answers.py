"""What both searches say around their matches: the total, the page, and what was left out."""

from collections.abc import Iterator, Mapping
from typing import Annotated, TypeVar

from msgspec import Meta

from workbench.core.diagnostics import Diagnostic, Fault
from workbench.core.paging import rest_hint
from workbench.core.response import Record, Response
from workbench.core.roots import Scope, git_work_tree
from workbench.core.text import count

MAX_OFFSET = 100_000
MAX_CONTEXT_LINES = 100
MAX_PATTERN_LENGTH = 30_000
MAX_NAMED_FILES = 5
MAX_LISTED_FILES = 200

# Everything before the page is held in memory until the order is known.
BoundedOffset = Annotated[int, Meta(ge=0, le=MAX_OFFSET)]
ContextLines = Annotated[int, Meta(ge=0, le=MAX_CONTEXT_LINES)]


class UnsearchedFile(Record):
    path: str
    reason: str


class SearchAnswer(Record, kw_only=True):
    total: int
    total_is_lower_bound: bool = False
    skipped: int = 0
    """Files and folders that were not searched, or only in part."""
    skipped_files: list[UnsearchedFile] = []
    """The first of those."""


A = TypeVar("A", bound=SearchAnswer)


def respond(
    answer: A, summary: str, *, offset: int, shown: int, skipped: Mapping[str, str]
) -> Response[A]:
    answer.skipped = len(skipped)
    answer.skipped_files = [
        UnsearchedFile(*each) for each in sorted(skipped.items())[:MAX_LISTED_FILES]
    ]
    if answer.total_is_lower_bound:
        summary = f"At least {summary} (the search stopped early, so this is a lower bound)"
    return Response(
        answer,
        summary,
        diagnostics=list(_skip_warnings(answer)),
        suggestions=_next_step(offset, shown, answer.total),
        truncated=answer.total_is_lower_bound or offset + shown < answer.total,
        found_nothing=not answer.total,
    )


def _next_step(offset: int, shown: int, total: int) -> list[str]:
    if offset >= total > 0:
        return [f"The offset is past the last result. Pass one below {total}."]
    if MAX_OFFSET < offset + shown < total:
        return [f"Paging ends at offset {MAX_OFFSET}. Narrow the search to see the rest."]
    return rest_hint(offset, shown, total)


def _skip_warnings(answer: SearchAnswer) -> Iterator[Diagnostic]:
    for file in answer.skipped_files[:MAX_NAMED_FILES]:
        yield Diagnostic(
            "FILE_SKIPPED", "warning", f"Not fully searched: {file.reason}.", file.path
        )
    if (rest := answer.skipped - MAX_NAMED_FILES) > 0:
        more = f"{count(rest, 'more file')} not fully searched"
        message = f"{more}; the data lists `skippedFiles`."
        yield Diagnostic("FILE_SKIPPED", "warning", message, plain=f"{more}.")


def tally(matches: int, files: int, singular: str = "match", plural: str = "matches") -> str:
    return count(matches, singular, plural) + (f" in {count(files, 'file')}" if files else "")


def timeout_fault(seconds: float, setting: str) -> Diagnostic:
    message = (
        f"The search was stopped after {seconds:g} s, so its matches are incomplete. "
        f"Search fewer files, or raise {setting}."
    )
    return Diagnostic(Fault.TIMEOUT.value, "error", message)


def no_files_warning(filters: str) -> Diagnostic:
    message = f"No file was searched. Check the path, {filters} and the ignore files."
    return Diagnostic("NO_FILES", "warning", message)


def may_be_ignored_from_above(scope: Scope) -> bool:
    """Whether an outer rule may hide a root that is meant, such as a package in `.venv`."""
    return git_work_tree(scope.root) != scope.root
