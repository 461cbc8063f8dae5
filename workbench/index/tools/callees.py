"""`callees`: the calls that a definition makes, and those that they make in turn."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from workbench.core.paging import page
from workbench.core.rendering import Line
from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Tool
from workbench.index.graph.calls import ResolvedCall, calls_within
from workbench.index.graph.naming import AskedName
from workbench.index.graph.subject import definitions_meant
from workbench.index.tools import call_lists
from workbench.index.tools.call_lists import Calls, described
from workbench.index.tools.common import NameParams, asking, paged
from workbench.index.tools.folding import TextRow, by_file
from workbench.index.tools.near_names import near_names
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.table import language_of


class CalleesParams(NameParams, kw_only=True):
    depth: Annotated[int, Meta(ge=1, le=10)] = 1


def _answer(view: View, params: CalleesParams) -> Response[Calls]:
    start = level = definitions_meant(view, params.name)
    followed = set(start)
    calls: dict[tuple[str, int], ResolvedCall] = {}
    for _ in range(params.depth):
        view.context.cancel.check()
        made = [call for each in level for call in calls_within(view, each)]
        calls |= {(call.path, call.site.offset): call for call in made}
        bodies = (body for call in made for body in _bodies_run_by(view, call))
        level = [each for each in dict.fromkeys(bodies) if each not in followed]
        followed.update(level)
    shown = described(view, page(list(calls.values()), params.offset, params.max_results))
    summary = f"{count(len(calls), 'call')} made by {params.name}"
    if not start:
        summary = f"0 definitions of {params.name}"
    response = paged(view, Calls(shown, total=len(calls)), summary, params.offset, len(shown))
    if not start:
        response.suggestions += near_names(view, AskedName.parse(params.name))
    return response


def _bodies_run_by(view: View, call: ResolvedCall) -> list[Located]:
    """Find the code that a call runs: of a class, only its constructor."""
    path, target = call.resolution.path, call.resolution.definition
    if not (path and target):
        return []
    if target.kind in ("function", "method"):
        return [Located(path, target)]
    language, resolver = language_of(path), view.catalog.resolver()
    names = (*(language.constructor_names if language else ()), target.name)
    return [member for name in names for member in resolver.member(Located(path, target), name)]


def _condense(result: Calls, params: CalleesParams) -> Iterator[Line]:
    """Each callee once for each caller, since the code around the call is what `def` shows."""
    rows: dict[tuple[str, str | None, str], TextRow] = {}
    for call in result.calls:
        callee = f"{call.name} ({call.confidence})"
        if call.target:
            file = call.target.path.rpartition("/")[2]
            callee = f"{call.target.qualified_name} {file}:{call.target.line}"
        rows.setdefault(
            (call.path, call.caller, callee), TextRow(call.path, call.line, call.caller, callee)
        )
    return by_file(list(rows.values()), fold=not params.is_paged)


CALLEES = Tool(
    name="callees",
    description="The calls that a function makes, each with its target, down to `depth`. "
    "Prefer it to grep for tracing what code does.",
    params=CalleesParams,
    result=Calls,
    run=asking(_answer),
    render=call_lists.render,
    condense=_condense,
    lane="index",
)
