"""The service: one call path for every front end."""

import copy
import os
import time
from collections.abc import Callable, Container, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from workbench.core import overflow, wire
from workbench.core.arguments import parse_arguments
from workbench.core.bugs import internal_error as internal_error  # for the front ends
from workbench.core.cancel import Cancelled, CancelToken, InFlight
from workbench.core.config import Config
from workbench.core.config_files import load_config, usable_roots
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.response import Response
from workbench.core.roots import Roots, canonical
from workbench.core.text import printable
from workbench.core.tool import AnyTool, Context, P, Progress, R, Resources, Tool
from workbench.core.worktrees import sibling_holding
from workbench.journal.calls import CallLog, ToolCall
from workbench.service.daemon_client import DaemonOutdatedError, NoDaemonError, ask_daemon
from workbench.service.registry import INDEX_TOOLS, find_tool


class Call(msgspec.Struct, frozen=True, kw_only=True):
    """What a front end adds to one request."""

    cancel: CancelToken = msgspec.field(default_factory=CancelToken)
    progress: Callable[[Progress], None] = lambda progress: None
    session: str | None = None
    in_flight: InFlight | None = None


class Workbench:
    """Safe to call from many threads. A call answers every failure instead of raising it."""

    def __init__(
        self,
        roots: Sequence[str | Path] = (),
        *,
        cwd: Path | None = None,
        trust_all: bool = False,
        long_lived: bool = False,
        journal_calls: bool = True,
        daemon: Literal["try", "require", "never"] = "try",
        only: Container[str] | None = None,
    ) -> None:
        self.roots = Roots.choose(roots, cwd or _current_folder())
        self.resources = Resources()
        self._trust_all = trust_all
        self._long_lived = long_lived
        self._journal_calls = journal_calls
        self._daemon = daemon
        self._only = only

    @classmethod
    def opening(cls, folder: str | Path | None, **options: Any) -> Self:
        """The service for a folder that the user named, as if they had started it there."""
        if folder is not None and not os.path.isdir(folder):
            message = f"{folder} is not a folder. Name an existing folder."
            raise ToolError(Fault.PATH_NOT_FOUND, message)
        return cls(cwd=None if folder is None else Path(folder), **options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.resources.close()

    def narrowed(self, root: str | None, cwd: str | None) -> "Workbench":
        """This service as seen from another folder within its roots. It needs no closing."""
        if root is None and cwd is None:
            return self
        view = copy.copy(self)
        if root:
            view.roots = Roots.choose([self._own_folder(root)], self.roots.cwd)
        view.roots = Roots(view.roots.own, view._own_folder(cwd))
        return view

    def following(self, folder: Path) -> "Workbench":
        """This service, moved into the other work tree of its repository that holds a folder."""
        tree = sibling_holding(self.roots.project, folder)
        if tree is None:
            return self
        view = copy.copy(self)
        others = (root for root in self.roots.own if root != self.roots.project)
        view.roots = Roots((tree, *others), tree)
        return view

    def _own_folder(self, path: str | None) -> Path:
        scope = self.roots.resolve(path, own_only=True)
        if not scope.is_folder:
            raise ToolError(Fault.INVALID_REQUEST, f"{scope.path} is a file. Name a folder.")
        return scope.path

    def call(
        self, name: str, arguments: Mapping[str, object], call: Call | None = None
    ) -> Response[Any]:
        """Run a tool by name, with arguments as they come off the wire."""
        try:
            tool = find_tool(name)
            params = parse_arguments(tool.params, arguments)
        except ToolError as error:
            return Response.refusal(error)
        return self.run(tool, params, call)

    def run(self, tool: Tool[P, R], params: P, call: Call | None = None) -> Response[R]:
        call = call or Call()
        started, clock = time.time(), time.perf_counter()
        keeps_summary = True

        def answer(context: Context) -> Response[R]:
            nonlocal keeps_summary
            # A test run's summary is its verdict. Any other may quote what was asked.
            keeps_summary = context.config.journal.keep_prompts or tool.lane == "build"
            return self._run(tool, context, params)

        response = self.perform(answer, call, despite_config=tool.despite_config)
        response.params = params
        response.duration_ms = round((time.perf_counter() - clock) * 1000)
        if self._journal_calls and tool.for_model:
            entry = ToolCall(
                printable(str(self.roots.project)),
                call.session,
                started,
                tool.name,
                printable(response.summary[:500]) if keeps_summary else "",
                response.ok,
                response.duration_ms,
            )
            self.resources.get(CallLog).record(entry)
        return response

    def perform(
        self,
        action: Callable[[Context], Response[R]],
        call: Call | None = None,
        *,
        despite_config: bool = False,
    ) -> Response[R]:
        """The boundary that sorts expected failures from bugs.

        Operations that are not public tools, such as the UI's own queries, come in here.
        """
        notes: list[Diagnostic] = []
        try:
            context, notes = self._context(call or Call(), despite_config)
            context.cancel.check()
            response = action(context)
        except ToolError as error:
            response = Response.refusal(error)
        except Cancelled as stop:
            response = Response(None, stop.diagnostic.message, [stop.diagnostic])
        except Exception as error:  # noqa: BLE001
            response = Response.refusal(internal_error(error))
        response.diagnostics += [note for note in notes if note not in response.diagnostics]
        return response

    def ask(self, question: Callable[[Context], R], call: Call | None = None) -> Response[R]:
        """Perform an action that has only a value to give, and no summary or diagnostics."""
        return self.perform(lambda context: Response(question(context), ""), call)

    def text(self, name: str, response: Response[Any], max_bytes: int = overflow.MAX_BYTES) -> str:
        """A response as bounded text for a model."""
        if response.data is None:
            return wire.model_text(response, (), self.roots.cwd, max_bytes)
        tool = find_tool(name)
        limit = min(max_bytes, tool.text_limit(self.config())) if tool.text_limit else max_bytes
        if tool.condense and response.params:
            lines = tool.condense(response.data, response.params)
        else:
            lines = tool.render(response.data)
        return wire.model_text(response, lines, self.roots.cwd, limit)

    def config(self) -> Config:
        """The config in force, or the defaults while it is broken: calls report that fault."""
        return self.ask(lambda context: context.config).data or Config()

    def _context(self, call: Call, despite_config: bool) -> tuple[Context, list[Diagnostic]]:
        config, notes = load_config(
            self.roots.project, trust_all=self._trust_all, lenient=despite_config
        )
        entries, faults = usable_roots(config)
        extra = [canonical(entry, self.roots.cwd) for entry in entries]
        context = Context(
            roots=Roots(self.roots.own, self.roots.cwd, tuple(extra)),
            config=config,
            resources=self.resources,
            cancel=call.cancel,
            progress=call.progress,
            trust_all=self._trust_all,
            long_lived=self._long_lived,
            session=call.session,
            in_flight=call.in_flight,
            only=self._only,
        )
        return context, notes + faults

    def _run(self, tool: AnyTool, context: Context, params: object) -> Response[Any]:
        """The daemon's answer where it can give one, and else our own."""
        if reason := tool.why_unavailable(context):
            raise ToolError(Fault.TOOL_UNAVAILABLE, reason)
        notes = []
        if self._daemon != "never" and tool.name in INDEX_TOOLS:
            try:
                return ask_daemon(context, tool, params)
            except NoDaemonError as error:
                if self._daemon == "require":
                    message = f"The daemon {error}. Start `workbench daemon`, or drop --daemon."
                    raise ToolError(Fault.TOOL_UNAVAILABLE, message) from None
                if isinstance(error, DaemonOutdatedError):
                    message = f"The daemon {error}, so it was not used. Restart it."
                    notes.append(Diagnostic("DAEMON_OUTDATED", "info", message))
        response = tool.run(context, params)
        response.diagnostics += notes
        if tool.read_only:
            # A tool that changed something must still say what it did.
            context.cancel.check()
        return response


def _current_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        message = "The current folder no longer exists. Change to one that does."
        raise ToolError(Fault.PATH_NOT_FOUND, message) from None
