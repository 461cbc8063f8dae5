"""Cooperative cancellation."""

import threading
from collections.abc import Callable

from workbench.core.diagnostics import Diagnostic, Fault


class Cancelled(Exception):
    """No ToolError, so that code which copes with a failure never swallows a cancellation."""

    diagnostic = Diagnostic(Fault.CANCELLED.value, "error", "The request was cancelled.").advising(
        "Send it again to rerun."
    )


class CancelToken:
    """Set from any thread. Long loops call `check`; the subprocess runner does so itself."""

    def __init__(self, *also: Callable[[], object]) -> None:
        """Each check calls `also` too, which may raise to end the work for a reason of its own."""
        self.cancelled = False
        self._also = also

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled
        for check in self._also:
            check()


class InFlight:
    """The unanswered requests of one client. Clients may reuse an id."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tokens: dict[object, set[CancelToken]] = {}

    def add(self, request_id: object) -> CancelToken:
        token = CancelToken()
        with self._lock:
            self._tokens.setdefault(request_id, set()).add(token)
        return token

    def remove(self, request_id: object, token: CancelToken) -> None:
        with self._lock:
            self._tokens[request_id].discard(token)
            if not self._tokens[request_id]:
                del self._tokens[request_id]

    def cancel(self, request_id: object) -> bool:
        with self._lock:
            tokens = list(self._tokens.get(request_id, ()))
        for token in tokens:
            token.cancel()
        return bool(tokens)

    def cancel_all(self) -> None:
        with self._lock:
            request_ids = list(self._tokens)
        for request_id in request_ids:
            self.cancel(request_id)
