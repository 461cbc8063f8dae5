"""`impact`: what a change reaches, and which tests would notice."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.paging import page
from workbench.core.rendering import Line, Span, place, relative
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context, Tool
from workbench.index.engine import ask
from workbench.index.graph.changes import SymbolChange, SymbolChanges, working_tree_changes
from workbench.index.graph.naming import AskedName
from workbench.index.graph.reach import MAX_SYMBOLS, Reach, Reached
from workbench.index.tools.common import Answer, Name, ScopedParams, paged
from workbench.index.tools.definitions import named_definitions
from workbench.index.tools.near_names import near_names
from workbench.index.view import View

_UNCALLED = frozenset({"constant", "variable", "property", "type", "interface", "trait", "enum"})


class ImpactParams(ScopedParams, kw_only=True):
    name: Name | None = None
    base: Annotated[str | None, Meta(description="Git revision to compare. Default: HEAD.")] = None
    depth: Annotated[int, Meta(ge=0, le=100, description="Levels of callers.")] = 3


class Touched(Record, omit_defaults=True):
    name: str
    qualified_name: str
    kind: str
    path: str
    line: int
    column: int
    via: list[str]
    change: str | None = None


class Impact(Answer):
    """Each list is paged by itself, and `total` is the length of the longest."""

    changed: list[Touched]
    affected: list[Touched]
    tests: list[Touched]
    totals: dict[str, int]
    name_only_calls: int


def _find(context: Context, params: ImpactParams) -> Response[Impact]:
    if params.name and params.base:
        raise ToolError(Fault.INVALID_ARGUMENT, "`name` and `base` exclude each other. Pass one.")
    return ask(context, params.path, lambda view: _answer(view, params))


def _answer(view: View, params: ImpactParams) -> Response[Impact]:
    if params.name:
        found = named_definitions(view, AskedName.parse(params.name))
        changes = SymbolChanges(
            [SymbolChange(path, definition, "") for path, definition in found], []
        )
    else:
        changes = working_tree_changes(view, params.base)
    # The scope says which changes count. Their callers and tests may be anywhere in the root.
    whole = view.widened()
    if changes.symbols:
        whole.require()
    reach = Reach(whole, changes.symbols, params.depth)
    changed = [_describe(r, c.how) for r, c in zip(reach.changed, changes.symbols, strict=True)]
    near = [r for r in reach.callers if len(r.via) <= params.depth and not r.is_test]
    present = [r for r, c in zip(reach.changed, changes.symbols, strict=True) if c.how != "removed"]
    tests = [_describe(r) for r in (*present, *reach.callers) if r.is_test]
    lists = {"changed": changed, "affected": [_describe(r) for r in near], "tests": tests}
    pages = {key: page(items, params.offset, params.max_results) for key, items in lists.items()}
    impact = Impact(
        pages["changed"],
        pages["affected"],
        pages["tests"],
        totals={key: len(items) for key, items in lists.items()},
        name_only_calls=len(reach.name_only_calls),
        total=max(map(len, lists.values())),
    )
    subject = params.name or count(len(changed), "changed symbol")
    summary = f"{subject}: {count(len(near), 'caller')} and {count(len(tests), 'test')} affected"
    if impact.name_only_calls:
        summary += f"; {count(impact.name_only_calls, 'name-only call')} not followed"
    response = paged(whole, impact, summary, params.offset, max(map(len, pages.values())))
    response.diagnostics += _caveats(view, reach, changes)
    response.truncated |= reach.gave_up
    if params.name and not changed:
        response.suggestions += near_names(view, AskedName.parse(params.name))
    return response


def _caveats(view: View, reach: Reach, changes: SymbolChanges) -> Iterator[Diagnostic]:
    if reach.gave_up:
        message = f"The search stopped at {MAX_SYMBOLS:,} symbols, so the totals are lower bounds."
        yield Diagnostic("IMPACT_INCOMPLETE", "warning", message)
    if uncalled := [c.definition for c in changes.symbols if c.definition.kind in _UNCALLED]:
        named = ", ".join(each.name for each in uncalled[:5])
        message = (
            f"Only calls are followed, so ask `references` for the other uses of: {named}"
            f"{', ...' if uncalled[5:] else ''}"
        )
        yield Diagnostic("USES_NOT_FOLLOWED", "info", message)
    if files := changes.files_changed_outside_symbols:
        named = ", ".join(relative(path, view.tree.root) for path in files[:5])
        message = (
            f"{count(len(files), 'file')} also changed outside any symbol, such as in an import, "
            f"which is not followed: {named}{', ...' if files[5:] else ''}"
        )
        yield Diagnostic("CHANGED_OUTSIDE_SYMBOLS", "info", message)


def _describe(reached: Reached, change: str = "") -> Touched:
    found = reached.definition
    return Touched(
        name=found.name,
        qualified_name=found.qualified_name,
        kind=found.kind,
        path=reached.path,
        line=found.line,
        column=found.column,
        via=list(reached.via),
        change=change or None,
    )


def _render(result: Impact) -> Iterator[Line]:
    for title, items in (
        ("changed", result.changed),
        ("affected", result.affected),
        ("tests", result.tests),
    ):
        if items:
            yield [Span(f"{title} ({result.totals[title]:,})", "info")]
        for item in items:
            note = f" -> {' -> '.join(reversed(item.via))}" if item.via else ""
            note += f" ({item.change})" if item.change else ""
            name = Span(item.qualified_name, "name")
            yield [*place(item.path, item.line, item.column), ": ", name, Span(note, "dim")]


IMPACT = Tool(
    name="impact",
    description="What a change reaches: the symbols changed in the git working tree (or `name`), "
    "their callers, and the tests that reach them. Use to choose what to check and run.",
    params=ImpactParams,
    result=Impact,
    run=_find,
    render=_render,
    lane="index",
)
