"""What the index's tools share: their arguments, and the frame of a paged answer."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, TypeVar

from msgspec import Meta

from workbench.core.diagnostics import Diagnostic
from workbench.core.paging import DEFAULT_RESULTS, MaxResults, Offset, page, rest_hint
from workbench.core.response import R, Record, Response
from workbench.core.text import count, some
from workbench.core.tool import Context, Params
from workbench.index.engine import ask
from workbench.index.graph.naming import AskedName
from workbench.index.tools.near_names import near_names
from workbench.index.unsupported_files import UnsupportedWords, is_source
from workbench.index.view import View
from workbench.languages.facts import Definition

MAX_NAME_LENGTH = 1000

T = TypeVar("T")

Name = Annotated[
    str,
    Meta(min_length=1, max_length=MAX_NAME_LENGTH, description="name, Class.method or path:line"),
]


class PathParams(Params, kw_only=True):
    path: Annotated[str | None, Meta(description="File or folder.")] = None


class ScopedParams(PathParams, kw_only=True):
    max_results: MaxResults = DEFAULT_RESULTS
    offset: Offset = 0

    @property
    def is_paged(self) -> bool:
        """Whether the caller chose a page, and so gets all of it with nothing folded."""
        return (self.max_results, self.offset) != (DEFAULT_RESULTS, 0)

    def page(self, items: Sequence[T]) -> list[T]:
        return page(items, self.offset, self.max_results)


class NameParams(ScopedParams, kw_only=True):
    name: Name


class FoundSymbol(Record):
    name: str
    qualified_name: str
    kind: str
    path: str
    line: int
    column: int


class Answer(Record, kw_only=True):
    total: int
    skipped: int = 0
    """Files in the scope that could not be indexed."""

    def is_empty(self) -> bool:
        return not self.total


A = TypeVar("A", bound=Answer)
P = TypeVar("P", bound=PathParams)


def asking(answer: Callable[[View, P], Response[R]]) -> Callable[[Context, P], Response[R]]:
    """Make a tool's handler of a function that answers from a view of the scope."""
    return lambda context, params: ask(context, params.path, lambda view: answer(view, params))


def describe_symbol(path: str, found: Definition) -> FoundSymbol:
    return FoundSymbol(found.name, found.qualified_name, found.kind, path, found.line, found.column)


def unread_warnings(view: View, places: Sequence[tuple[str, str, int]]) -> list[Diagnostic]:
    """Warn of each name that looks like a definition where the grammar gave up."""
    if not places:
        return []
    shown = some([f"{name} at {os.path.relpath(p, view.tree.root)}:{n}" for name, p, n in places])
    message = (
        f"This answer may lack {count(len(places), 'definition')} in syntax that is broken or "
        f"beyond the grammar. Read there: {shown}."
    )
    return [Diagnostic("SYNTAX_UNREAD", "warning", message, *places[0][1:])]


def unsupported_warnings(
    view: View, names: Iterable[str], *, with_templates: bool = False
) -> list[Diagnostic]:
    """Warn of unread files. Templates and settings may use a name, but not define it."""
    words, files = view.context.resources.get(UnsupportedWords), view.tree.unsupported
    if not with_templates:
        files = {path: signature for path, signature in files.items() if is_source(path)}
    holding = {path for name in names for path in words.files_holding(name, files)}
    if not (paths := sorted(filter(view.holds, holding))):
        return []
    message = (
        f"The name also stands in {some([os.path.relpath(p, view.tree.root) for p in paths])}, "
        "which the index does not read. Search there with ripgrep."
    )
    return [Diagnostic("UNSUPPORTED_SOURCE", "warning", message)]


def _manifest_warnings(view: View) -> list[Diagnostic]:
    message = "This file does not parse, so calls that rest on it are matched by name. Correct it."
    broken = view.catalog.resolver().broken_manifests() if view.catalog.has_resolver else []
    return [Diagnostic("MANIFEST_UNREAD", "warning", message, path) for path in broken]


def paged(
    view: View,
    params: ScopedParams,
    answer: A,
    summary: str,
    notes: Iterable[Diagnostic] = (),
    unknown_name: str | None = None,
) -> Response[A]:
    """Frame one page of an answer. Names like an `unknown_name` are suggested."""
    near = [] if unknown_name is None else near_names(view, AskedName.parse(unknown_name))
    answer.skipped = len(view.skipped())
    return Response(
        answer,
        summary,
        diagnostics=[*view.skip_warnings(), *_manifest_warnings(view), *notes],
        suggestions=[*rest_hint(params.offset, params.max_results, answer.total), *near],
        truncated=params.offset + params.max_results < answer.total,
        found_nothing=answer.is_empty(),
    )
