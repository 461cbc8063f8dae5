"""The tools about the service itself: `tools` and `cancel`."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Meta

from workbench.core.arguments import input_schema
from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context, Params, Tool
from workbench.service.registry import all_tools


class ToolsParams(Params):
    for_model: Annotated[
        bool, Meta(description="Only the tools that a model should be offered in this project.")
    ] = False


class ToolInfo(Record):
    name: str
    description: str
    input_schema: dict[str, Any]
    read_only: bool


class ToolList(Record):
    tools: list[ToolInfo]


def _list_tools(context: Context, params: ToolsParams) -> Response[ToolList]:
    tools = [tool for tool in all_tools() if not tool.why_unavailable(context)]
    if params.for_model:
        checks = {tool.applies for tool in tools if tool.applies}
        passed = {None, *(check for check in checks if check(context))}
        tools = [tool for tool in tools if tool.for_model and tool.applies in passed]
    infos = [ToolInfo(t.name, t.description, input_schema(t.params), t.read_only) for t in tools]
    return Response(ToolList(infos), count(len(infos), "tool"))


def _render_tools(result: ToolList) -> Iterator[Line]:
    for tool in result.tools:
        arguments = ", ".join(tool.input_schema["properties"])
        yield [Span(tool.name, "name"), f"({arguments}): {tool.description}"]


TOOLS = Tool(
    name="tools",
    description="List the tools that can run here, with their JSON Schemas.",
    params=ToolsParams,
    result=ToolList,
    run=_list_tools,
    render=_render_tools,
    for_model=False,
)


class CancelParams(Params):
    id: Annotated[str | int | float, Meta(description="The id of the request to cancel.")]


class Cancellation(Record):
    cancelled: bool


def _cancel(context: Context, params: CancelParams) -> Response[Cancellation]:
    found = context.in_flight is not None and context.in_flight.cancel(params.id)
    outcome = "cancelled" if found else "is not pending"
    return Response(Cancellation(found), f"Request {params.id!r} {outcome}")


CANCEL = Tool(
    name="cancel",
    description="Cancel a pending request, which then answers CANCELLED.",
    params=CancelParams,
    result=Cancellation,
    run=_cancel,
    render=lambda result: (),
    lane="immediate",
    for_model=False,
)
