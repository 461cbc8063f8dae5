"""`callers`: every syntactic call site of a name, the certain ones first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

import msgspec

from workbench.core.paging import page
from workbench.core.rendering import Line, Span, place
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context, Tool
from workbench.index.engine import ask
from workbench.index.graph.calls import ResolvedCall, calls_of
from workbench.index.graph.naming import AskedName
from workbench.index.tools.common import Answer, NameParams, paged
from workbench.index.tools.definitions import named_definitions
from workbench.index.tools.excerpts import line_at
from workbench.index.tools.near_names import near_names
from workbench.index.view import View
from workbench.languages.catalog import Confidence

_ORDER: tuple[Confidence, ...] = ("resolved", "name", "external")


class CallTarget(msgspec.Struct, frozen=True, rename="camel"):
    name: str
    qualified_name: str
    path: str
    line: int


class FoundCall(Record, omit_defaults=True):
    path: str
    line: int
    column: int
    name: str
    """As written at the call, where it may be an alias."""
    text: str
    caller: str | None
    caller_line: int | None
    confidence: Confidence
    target: CallTarget | None = None


class Calls(Answer):
    calls: list[FoundCall]


def _find(context: Context, params: NameParams) -> Response[Calls]:
    return ask(context, params.path, lambda view: _answer(view, params))


def _answer(view: View, params: NameParams) -> Response[Calls]:
    asked = AskedName.parse(params.name)
    is_defined = cache(lambda: bool(named_definitions(view.widened(), asked)))
    for name in asked.spellings():
        calls = calls_of(view, name)
        if asked.qualifiers:
            calls = (call for call in calls if _may_mean(call, asked, is_defined()))
        ranking = Ranking(calls, keep=params.offset + params.max_results)
        if total := ranking.levels.total():
            break
    near = [] if total or is_defined() else near_names(view, asked)
    shown = described(view, page(ranking.first, params.offset, params.max_results))
    summary = f"{count(total, 'call')} of {params.name}"
    if total:
        summary += f" in {count(len(ranking.files), 'file')}"
    if len(levels := [f"{n:,} {each}" for each in _ORDER if (n := ranking.levels[each])]) > 1:
        summary += f" ({', '.join(levels)})"
    response = paged(view, Calls(shown, total=total), summary, params.offset, len(shown))
    response.suggestions += near
    return response


class Ranking:
    """Counts all the calls and keeps the most certain, since one name may have a million."""

    def __init__(self, calls: Iterable[ResolvedCall], keep: int) -> None:
        self.levels: Counter[Confidence] = Counter()
        self.files: set[str] = set()
        kept: dict[Confidence, list[ResolvedCall]] = {level: [] for level in _ORDER}
        for call in calls:
            level = call.resolution.confidence
            self.levels[level] += 1
            self.files.add(call.path)
            if self.levels[level] <= keep:
                kept[level].append(call)
        self.first = [call for level in _ORDER for call in kept[level]][:keep]


def described(view: View, calls: list[ResolvedCall]) -> list[FoundCall]:
    return [_describe(call, text) for call, text in view.with_texts(calls, lambda call: call.path)]


def _may_mean(call: ResolvedCall, asked: AskedName, defined: bool) -> bool:
    """Only a call that is known to lead elsewhere is left out."""
    confidence, path, definition = call.resolution[:3]
    if call.site.qualifier == asked.qualifiers[-1] and not (definition and defined):
        return True
    if path and definition:
        return asked.fits(path, definition)
    return defined and confidence == "name"


def _describe(call: ResolvedCall, text: bytes) -> FoundCall:
    site, (confidence, path, found) = call.site, call.resolution[:3]
    return FoundCall(
        path=call.path,
        line=site.line,
        column=site.column,
        name=site.name,
        text=line_at(text, site.offset, site.name),
        caller=site.caller,
        caller_line=site.caller_line or None,
        confidence=confidence,
        target=CallTarget(found.name, found.qualified_name, path, found.line)
        if path and found
        else None,
    )


_HEADINGS = {"name": "name: only the name matches", "external": "external: leads outside the index"}


def _render(result: Calls) -> Iterator[Line]:
    groups: dict[tuple[Confidence, CallTarget | None], list[FoundCall]] = {}
    for call in result.calls:
        groups.setdefault((call.confidence, call.target), []).append(call)
    for (confidence, target), calls in groups.items():
        if target:
            name = Span(target.qualified_name, "name")
            yield [Span("resolved", "good"), " to ", name, " at ", *place(target.path, target.line)]
        else:
            yield [Span(_HEADINGS[confidence], "warning" if confidence == "name" else "dim")]
        for call in calls:
            within = [Span(f"[{call.caller}] ", "info")] if call.caller else []
            yield [*place(call.path, call.line, call.column), ": ", *within, call.text.strip()]


CALLERS = Tool(
    name="callers",
    description="Every call site of a name, with its enclosing function and a confidence "
    "(resolved, name, external). Use before changing a function; skips strings and comments.",
    params=NameParams,
    result=Calls,
    run=_find,
    render=_render,
    lane="index",
)
