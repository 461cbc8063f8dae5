"""`callees`: the calls that a definition makes, and those that they make in turn."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from workbench.core.rendering import Line
from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Tool
from workbench.index.graph.calls import ResolvedCall, calls_within
from workbench.index.graph.subject import definitions_meant
from workbench.index.tools import call_lists
from workbench.index.tools.call_lists import Calls, described
from workbench.index.tools.common import NameParams, asking, paged
from workbench.index.tools.folding import TextRow, by_file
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
    shown = Calls(described(view, params.page(list(calls.values()))), total=len(calls))
    if not start:
        return paged(view, params, shown, f"0 definitions of {params.name}", (), params.name)
    return paged(view, params, shown, f"{count(len(calls), 'call')} made by {params.name}")


def _bodies_run_by(view: View, call: ResolvedCall) -> list[Located]:
    """Find the code that a call runs: of a class, only its constructor."""
    if (target := call.resolution.target) is None:
        return []
    if target.definition.kind in ("function", "method"):
        return [target]
    language = language_of(target.path)
    names = (*(language.constructor_names if language else ()), target.definition.name)
    return [member for name in names for member in view.catalog.resolver().member(target, name)]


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
)
