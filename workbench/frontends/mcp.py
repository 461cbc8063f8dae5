"""The registry over MCP stdio. The SDK is slow to import, so only `workbench mcp` comes here."""

import asyncio
import json
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import AsyncExitStack, suppress
from typing import Any

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from workbench import __version__
from workbench.core import wire
from workbench.core.arguments import input_schema
from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import Fault, ToolError, unknown_name
from workbench.core.response import Response
from workbench.core.text import printable
from workbench.core.tool import AnyTool, Progress
from workbench.frontends.lanes import Lanes
from workbench.frontends.mcp_roots import as_client_sees_it, place_call, question_first
from workbench.frontends.signals import WAKE_SECONDS
from workbench.service.meta import TOOLS, ToolInfo, ToolsParams
from workbench.service.workbench import Call, Workbench

INSTRUCTIONS = (
    "Code search and navigation that always reflects the files as they are now. "
    "Prefer these tools to shell grep and to reading whole files."
)
# A script that pipes its requests in wants their answers; a host that has died wants no long build.
PARTING_SECONDS = 5
# Hosts cut what is longer, and the verdict at its end with it: Gemini CLI at 40,000 characters, and
# Claude Code at about 10,000 when the result is an error.
MAX_TEXT_BYTES = 39_000
MAX_ERROR_BYTES = 9_500


def serve(workbench: Workbench, tools: Sequence[AnyTool], *, structured: bool) -> None:
    """Serve MCP until the input ends or a signal arrives. No tool is running afterwards."""
    adapter = _Adapter(workbench, tools, structured)
    ended: Future[None] = Future()
    sys.unraisablehook = _unless_the_host_left

    def run() -> None:
        try:
            asyncio.run(adapter.converse())
        except BaseException as error:  # noqa: BLE001
            ended.set_exception(error)
        else:
            ended.set_result(None)

    # The SDK's reads and writes cannot be interrupted, so they stay off the thread signals end.
    threading.Thread(target=run, daemon=True).start()
    try:
        while not wait([ended], WAKE_SECONDS).done:
            pass
        ended.result()
    except* BrokenPipeError:
        pass
    finally:
        adapter.lanes.stop()


def _unless_the_host_left(unraisable: "sys.UnraisableHookArgs") -> None:
    """The SDK's buffer still holds the reply that could not be sent, and tries again when freed."""
    if not isinstance(unraisable.exc_value, BrokenPipeError):
        sys.__unraisablehook__(unraisable)


class _Adapter:
    def __init__(self, workbench: Workbench, tools: Sequence[AnyTool], structured: bool) -> None:
        self._workbench = workbench
        self._structured = structured
        self._tools = {tool.name: tool for tool in tools}
        self.lanes = Lanes()
        self._unanswered: set[object] = set()

    async def converse(self) -> None:
        server = Server(
            "workbench",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        replies, from_server = anyio.create_memory_object_stream[SessionMessage]()
        async with stdio_server() as (read, write), anyio.create_task_group() as tasks:

            def connect() -> Any:
                to_server, requests = anyio.create_memory_object_stream[
                    SessionMessage | Exception
                ]()
                options = server.create_initialization_options()
                tasks.start_soon(server.run, requests, replies.clone(), options)
                return to_server

            tasks.start_soon(self._pass_replies, from_server, write)
            with replies:
                await self._pass_requests(read, connect)

    async def _pass_requests(self, source: Any, connect: Callable[[], Any]) -> None:
        """The SDK drops pending requests at the end of input, so that end is held back a little."""
        async with source, AsyncExitStack() as sinks:
            sink = await sinks.enter_async_context(connect())
            async for item in source:
                match getattr(item, "message", None):
                    case types.JSONRPCRequest(id=request_id, method=method):
                        # When we are slow to start, Copilot CLI gives up on the newer protocol
                        # and opens again in the older, which the SDK refuses on one connection.
                        if method == "initialize":
                            sink = await sinks.enter_async_context(connect())
                        self._unanswered.add(request_id)
                    case types.JSONRPCNotification(params={"requestId": str() | int() as dropped}):
                        self._unanswered.discard(dropped)
                await sink.send(item)
            with anyio.move_on_after(PARTING_SECONDS):
                while self._unanswered:
                    await anyio.sleep(0.01)

    async def _pass_replies(self, source: Any, sink: Any) -> None:
        async with source, sink:
            async for item in source:
                await sink.send(item)
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    self._unanswered.discard(item.message.id)

    async def _list_tools(self, context: object, params: object) -> types.ListToolsResult:
        ask = ToolsParams(for_model=True)
        asked = self.lanes.start("index", None, lambda cancel: self._workbench.run(TOOLS, ask))
        listing = (await asyncio.wrap_future(asked)).data
        # Hosts list once. Under a broken config each call names the fault, and works once mended.
        infos = listing.tools if listing else [_info(tool) for tool in self._tools.values()]
        return types.ListToolsResult(
            tools=[_offer(info) for info in infos if info.name in self._tools]
        )

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.name not in self._tools:
            message = unknown_name("tool", params.name, list(self._tools))
            return self._result(
                self._workbench, "", Response.refusal(ToolError(Fault.UNKNOWN_TOOL, message))
            )
        if question := question_first(self._workbench, context, params):
            return question
        loop = asyncio.get_running_loop()
        updates: asyncio.Queue[Progress | None] = asyncio.Queue()

        def report(progress: Progress) -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(updates.put_nowait, progress)

        tool = self._tools[params.name]
        as_host, host_doubt = await as_client_sees_it(self._workbench, context, params)

        def work(cancel: CancelToken) -> types.CallToolResult:
            caller, workbench, arguments, session, doubt = place_call(
                as_host, params.arguments or {}, host_doubt, acts=not tool.read_only
            )
            if doubt and doubt.severity == "error":
                return self._result(caller, tool.name, Response(None, doubt.message, [doubt]))
            call = Call(cancel=cancel, progress=report, session=session)
            response = workbench.call(tool.name, arguments, call)
            response.diagnostics += [doubt] if doubt else []
            return self._result(caller, tool.name, response)

        result = asyncio.wrap_future(self.lanes.start(tool.lane, context.request_id, work))
        result.add_done_callback(lambda done: updates.put_nowait(None))
        try:
            await _relay_progress(updates, context)
            return result.result()
        finally:
            self.lanes.in_flight.cancel(context.request_id)
            result.cancel()

    def _result(
        self, workbench: Workbench, name: str, response: Response[Any]
    ) -> types.CallToolResult:
        limit = MAX_TEXT_BYTES if response.ok else MAX_ERROR_BYTES
        text = types.TextContent(type="text", text=workbench.text(name, response, limit))
        result = types.CallToolResult(content=[text], is_error=not response.ok)
        if self._structured:
            result.structured_content = json.loads(wire.encode_line(wire.envelope(None, response)))
        return result


async def _relay_progress(
    updates: asyncio.Queue[Progress | None], context: ServerRequestContext[Any]
) -> None:
    """MCP wants a number that only rises, while a tool may count several steps from nought."""
    reached = 0
    while progress := await updates.get():
        counted = progress.done is not None and progress.done > reached
        reached = max(reached + 1, progress.done or 0)
        total = progress.total if counted else None
        await context.session.report_progress(reached, total, printable(progress.message))


def _offer(tool: ToolInfo) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.input_schema,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only,
            # Codex asks the user only about a tool that has one of these.
            destructive_hint=not tool.read_only,
            open_world_hint=not tool.read_only,
        ),
    )


def _info(tool: AnyTool) -> ToolInfo:
    return ToolInfo(tool.name, tool.description, input_schema(tool.params), tool.read_only)
