"""One client's conversation: overlapping requests, each with exactly one response."""

import threading
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from workbench.core import wire
from workbench.core.cancel import CancelToken
from workbench.core.capture import LineSplitter
from workbench.core.diagnostics import ToolError
from workbench.core.response import Response
from workbench.core.tool import Lane, Progress
from workbench.frontends.jsonlines.requests import (
    MAX_LINE_BYTES,
    BadRequest,
    Request,
    parse_request,
)
from workbench.frontends.lanes import Lanes
from workbench.service.daemon_client import require_same_build
from workbench.service.registry import find_tool
from workbench.service.workbench import Call, Workbench, internal_error

# Past this much unanswered input we stop reading, so a client that never reads cannot fill memory.
MAX_PENDING_BYTES = 96 * 1024 * 1024
BYTES_PER_REQUEST = 3000


class Session:
    def __init__(
        self, workbench: Workbench, read: Callable[[], bytes], write: Callable[[bytes], None]
    ) -> None:
        """Serve one peer. `read` gives b"" at the end, and `write` raises OSError if it left."""
        self._workbench = workbench
        self._read = read
        self._write = write
        self._lanes = Lanes()
        self._writing = threading.Lock()
        self._room = threading.Condition()
        self._pending_bytes = 0
        self.abandoned = False

    def serve(self) -> None:
        """Answer until the input ends, then let pending requests finish."""
        try:
            for line in self._lines():
                if line.strip() or len(line) > MAX_LINE_BYTES:
                    self._accept(line)
            self._lanes.finish()
        except BaseException:
            self.abandon()
            self._lanes.finish()
            raise

    def abandon(self) -> None:
        """Cancel what runs and write nothing further, since nobody is listening any more."""
        self.abandoned = True
        self._lanes.in_flight.cancel_all()

    def _lines(self) -> Iterator[bytes]:
        splitter = LineSplitter(MAX_LINE_BYTES + 1)
        while not self.abandoned and (chunk := self._read()):
            yield from splitter.feed(chunk)
        yield from splitter.finish()

    def _accept(self, line: bytes) -> None:
        try:
            request = parse_request(line)
        except BadRequest as error:
            self._send(wire.envelope(error.request_id, Response.refusal(error)))
            return
        lane = self._lane_of(request.tool)
        if lane == "immediate":
            self._answer(request, CancelToken())
            return
        weight = len(line) + BYTES_PER_REQUEST
        with self._room:
            self._room.wait_for(lambda: self._pending_bytes < MAX_PENDING_BYTES)
            self._pending_bytes += weight
        self._lanes.start(lane, request.id, lambda cancel: self._work(request, cancel, weight))

    def _lane_of(self, name: str) -> Lane:
        try:
            return find_tool(name).lane
        except ToolError:
            return "index"

    def _work(self, request: Request, cancel: CancelToken, weight: int) -> None:
        try:
            if not self.abandoned:
                self._answer(request, cancel)
        finally:
            with self._room:
                self._pending_bytes -= weight
                self._room.notify()

    def _answer(self, request: Request, cancel: CancelToken) -> None:
        try:
            message = self._respond(request, cancel)
        except Exception as error:  # noqa: BLE001
            known = error if isinstance(error, ToolError) else internal_error(error)
            text = str(known) if request.format == "text" else None
            message = wire.envelope(request.id, Response.refusal(known), text)
        self._send(message)

    def _respond(self, request: Request, cancel: CancelToken) -> dict[str, Any]:
        def report(progress: Progress) -> None:
            self._send({"id": request.id, "event": "progress", **msgspec.to_builtins(progress)})

        if request.build is not None:
            require_same_build(request.build)
        workbench = self._workbench.narrowed(request.root, request.cwd)
        call = Call(
            cancel=cancel, progress=report, session=request.session, in_flight=self._lanes.in_flight
        )
        response = workbench.call(request.tool, request.args or {}, call)
        text = workbench.text(request.tool, response) if request.format == "text" else None
        return wire.envelope(request.id, response, text)

    def _send(self, message: object) -> None:
        line = wire.encode_line(message)
        with self._writing:
            try:
                if not self.abandoned:
                    self._write(line)
            except OSError:
                self.abandon()
