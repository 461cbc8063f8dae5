"""A list of calls, as `callers` and `callees` give it."""

from collections.abc import Iterator

import msgspec

from workbench.core.rendering import Line, Span, place
from workbench.core.response import Record
from workbench.index.graph.calls import ResolvedCall
from workbench.index.graph.subject import Subject
from workbench.index.tools.common import Answer, ScopedParams
from workbench.index.tools.excerpts import line_at, rest_of_call
from workbench.index.tools.folding import TextRow, by_file
from workbench.index.view import View
from workbench.languages.catalog import Confidence, Located

CONFIDENCES: tuple[Confidence, ...] = ("resolved", "name", "external")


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
    through: CallTarget | None = None
    """The base method, when the call reaches what was asked for as its override."""
    continuation: str | None = None
    """The arguments on the lines after `text`, in one line."""


class Calls(Answer):
    calls: list[FoundCall]
    outside_scope: int = 0


def described(
    view: View, calls: list[ResolvedCall], subject: Subject | None = None
) -> list[FoundCall]:
    found = []
    for (path, site, resolution), text in view.with_texts(calls, lambda call: call.path):
        call = FoundCall(
            path=path,
            line=site.line,
            column=site.column,
            name=site.name,
            text=line_at(text, site.offset, site.name),
            caller=site.caller,
            caller_line=site.caller_line or None,
            confidence=resolution.confidence,
            target=_target(resolution.target),
            through=_target(subject.base_behind(site, resolution)) if subject else None,
            continuation=rest_of_call(text, site.offset + len(site.name.encode())),
        )
        found.append(call)
    return found


def _target(located: Located | None) -> CallTarget | None:
    if located is None:
        return None
    path, found = located
    return CallTarget(found.name, found.qualified_name, path, found.line)


_HEADINGS = {"name": "name: only the name matches", "external": "external: leads outside the index"}


def _groups(result: Calls) -> list[list[FoundCall]]:
    groups: dict[tuple[Confidence, CallTarget | None], list[FoundCall]] = {}
    for call in result.calls:
        groups.setdefault((call.confidence, call.target), []).append(call)
    return list(groups.values())


def _code(call: FoundCall) -> str:
    text = call.text.strip()
    if call.continuation is None:
        return text
    return text + ("" if text.endswith("(") else " ") + call.continuation


def render(result: Calls) -> Iterator[Line]:
    for calls in _groups(result):
        confidence, target = calls[0].confidence, calls[0].target
        if target:
            how = " through " if calls[0].through else " to "
            name = Span(target.qualified_name, "name")
            yield [Span("resolved", "good"), how, name, " at ", *place(target.path, target.line)]
        else:
            yield [Span(_HEADINGS[confidence], "warning" if confidence == "name" else "dim")]
        for call in calls:
            within = [Span(f"[{call.caller}] ", "info")] if call.caller else []
            yield [*place(call.path, call.line, call.column), ": ", *within, _code(call)]


def condense(result: Calls, params: ScopedParams) -> Iterator[Line]:
    rows = []
    for calls in _groups(result):
        heading: Line = f"{calls[0].confidence}:"
        if target := calls[0].target:
            how = "through" if calls[0].through else "to"
            heading = [f"{how} {target.qualified_name} ", *place(target.path, target.line)]
        rows += [TextRow(call.path, call.line, call.caller, _code(call), heading) for call in calls]
    return by_file(rows, fold=not params.is_paged)
