"""Calling the service off the UI's thread. Threads only post messages; they touch no widget."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from textual.message_pump import MessagePump

from workbench.core.cancel import CancelToken
from workbench.core.response import Response
from workbench.core.tool import Progress
from workbench.service.workbench import Call, Workbench, internal_error

R = TypeVar("R")
Work = Callable[[Call], Response[R]]

CLOSING_TIMEOUT_SECONDS = 5.0


class Requests:
    """Every request under way in the app."""

    def __init__(self, workbench: Workbench) -> None:
        self.workbench = workbench
        self.channels: list[Channel] = []
        self._threads: list[threading.Thread] = []

    def spawn(self, target: Callable[[], None]) -> None:
        thread = threading.Thread(target=target, daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def close(self) -> None:
        """Waits, because a thread ends its child processes only when it sees the cancellation."""
        for channel in self.channels:
            channel.cancel()
        deadline = time.monotonic() + CLOSING_TIMEOUT_SECONDS
        for thread in self._threads:
            thread.join(deadline - time.monotonic())


class Channel:
    """One question at a time: a new one cancels the last, whose answer is never delivered."""

    def __init__(self, requests: Requests, owner: MessagePump) -> None:
        self._requests = requests
        self._owner = owner
        self._token: CancelToken | None = None
        self._afterwards: Callable[[], None] | None = None
        requests.channels.append(self)

    @property
    def busy(self) -> bool:
        return self._token is not None

    def start(
        self,
        work: Work[R],
        then: Callable[[Response[R]], object],
        *,
        delay: float = 0.0,
        progress: Callable[[Progress], None] = lambda progress: None,
    ) -> None:
        self.cancel()
        token = self._token = CancelToken()

        def report(step: Progress) -> None:
            if token is self._token:
                progress(step)

        def deliver(response: Response[R]) -> None:
            if token is self._token:
                self._token, afterwards, self._afterwards = None, self._afterwards, None
                then(response)
                if afterwards:
                    afterwards()

        def post_progress(step: Progress) -> None:
            self._owner.call_later(report, step)

        def ask() -> None:
            time.sleep(delay)
            if token.cancelled:
                return
            try:
                response = work(Call(cancel=token, progress=post_progress))
            except Exception as error:  # noqa: BLE001
                response = Response.refusal(internal_error(error))
            self._owner.call_later(deliver, response)

        self._requests.spawn(ask)

    def when_free(self, again: Callable[[], None]) -> None:
        """For refreshes: were each to cancel the last, a busy tree would never show an answer."""
        if self.busy:
            self._afterwards = again
        else:
            again()

    def cancel(self) -> None:
        if self._token:
            self._token.cancel()
        self._token = self._afterwards = None
