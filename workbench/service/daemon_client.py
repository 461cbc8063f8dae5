"""Handing an index query to a running daemon."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from workbench.core import wire
from workbench.core.capture import LineSplitter
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.folders import cache_folder
from workbench.core.response import Response
from workbench.core.tool import AnyTool, Context, Progress

GREETING_TIMEOUT_SECONDS = 2.0
POLL_SECONDS = 0.05
MAX_ADDRESS_BYTES = 100
MAX_REPLY_BYTES = 1 << 30


class NoDaemonError(Exception):
    """Its message completes "The daemon ..."."""


class DaemonNotRunningError(NoDaemonError):
    pass


class DaemonLacksRootError(NoDaemonError):
    pass


class DaemonOutdatedError(NoDaemonError):
    pass


def require_same_build(build: int) -> None:
    """Refuse a client of another build, whose index would differ."""
    from workbench.index.storage.fingerprint import fingerprint

    if build != fingerprint():
        raise ToolError(Fault.INVALID_REQUEST, "This is another build of workbench. Restart it.")


def socket_path() -> Path:
    return Path(os.environ.get("TRACE_SOCKET") or cache_folder() / "daemon.sock").absolute()


@contextmanager
def short_address(path: Path) -> Iterator[str]:
    """Fit a socket's path into about 100 bytes. Linux lets an open folder stand in."""
    if len(os.fsencode(path)) <= MAX_ADDRESS_BYTES or not os.path.isdir("/proc/self/fd"):
        yield str(path)
        return
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


class _Metadata(msgspec.Struct):
    truncated: bool = False


class _Reply(msgspec.Struct):
    id: str
    event: str | None = None
    message: str = ""
    done: int | None = None
    total: int | None = None
    summary: str = ""
    data: msgspec.Raw = msgspec.Raw(b"{}")
    diagnostics: list[Diagnostic] = []
    suggestions: list[str] = []
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def ask_daemon(context: Context, tool: AnyTool, params: Any) -> Response[Any]:
    """Have the daemon answer a call. It is told our root, so that it answers as we would."""
    from workbench.index.root_choice import index_root
    from workbench.index.storage.fingerprint import fingerprint

    path = socket_path()
    try:
        if path.stat().st_uid != os.getuid():
            raise NoDaemonError(f"socket {path} belongs to another user")
        scope = context.roots.resolve(params.path)
        root = index_root(context.roots, scope)
        arguments = msgspec.to_builtins(params) | {"path": str(scope.path)}
        request = {"id": "query", "tool": tool.name, "args": arguments, "root": str(root)}
        if context.roots.cwd.is_relative_to(root):
            request["cwd"] = str(context.roots.cwd)
        reply = _exchange(context, path, wire.encode_line(request | {"build": fingerprint()}))
        codes = {diagnostic.code for diagnostic in reply.diagnostics if diagnostic.is_fault}
        if Fault.INVALID_REQUEST in codes:
            raise DaemonOutdatedError("runs another version of workbench")
        if Fault.PATH_OUTSIDE_ROOTS in codes:
            raise DaemonLacksRootError(f"has no root that covers {root}")
        if codes - {Fault.NOT_INDEXED}:
            raise NoDaemonError(f"refused: {reply.summary.rstrip('.')}")
        data = None if codes else msgspec.json.decode(reply.data, type=tool.result)
    except (FileNotFoundError, ConnectionRefusedError):
        raise DaemonNotRunningError(f"is not running on {path}") from None
    except (OSError, msgspec.DecodeError) as error:
        raise NoDaemonError(f"on {path} did not answer ({error})") from None
    return Response(
        data,
        reply.summary,
        reply.diagnostics,
        reply.suggestions,
        truncated=reply.metadata.truncated,
        found_nothing=data is not None and data.is_empty(),
    )


def _exchange(context: Context, path: Path, request: bytes) -> _Reply:
    import select
    import socket

    with socket.socket(socket.AF_UNIX) as connection, short_address(path) as address:
        connection.settimeout(GREETING_TIMEOUT_SECONDS)
        connection.connect(address)
        # A cancel is answered at once, which tells a stopped daemon from a long query.
        connection.sendall(_cancel("nothing") + request)
        splitter = LineSplitter(MAX_REPLY_BYTES)
        readable = select.poll()
        readable.register(connection, select.POLLIN)
        while chunk := connection.recv(1 << 20):
            for line in splitter.feed(chunk):
                reply = msgspec.json.decode(line, type=_Reply)
                if reply.event:
                    context.progress(Progress(reply.message, reply.done, reply.total))
                elif reply.id == "query":
                    return reply
            while not readable.poll(POLL_SECONDS * 1000) and not context.cancel.cancelled:
                pass
            if context.cancel.cancelled:
                connection.sendall(_cancel("query"))
                context.cancel.check()
        raise ConnectionResetError("it hung up")


def _cancel(request_id: str) -> bytes:
    return wire.encode_line({"id": "cancel", "tool": "cancel", "args": {"id": request_id}})
