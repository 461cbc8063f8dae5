"""Running one client's requests side by side. Each waits only for others of its lane."""

import ctypes
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from workbench.core.cancel import CancelToken, InFlight
from workbench.core.tool import Lane

T = TypeVar("T")

MAX_THREADS: dict[Lane, int] = {"index": 4, "search": 4, "build": 8, "ordered": 1}
_M_ARENA_MAX = -8


class Lanes:
    def __init__(self) -> None:
        # glibc would give each thread a heap of its own, and each heap keeps its largest size.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_ARENA_MAX, 1)
        self.in_flight = InFlight()
        self._pools = {lane: ThreadPoolExecutor(size, lane) for lane, size in MAX_THREADS.items()}

    def start(self, lane: Lane, request_id: object, work: Callable[[CancelToken], T]) -> Future[T]:
        """Queue a request, which can be cancelled by its id until its work is done."""
        cancel = self.in_flight.add(request_id)
        future = self._pools[lane].submit(work, cancel)
        future.add_done_callback(lambda done: self.in_flight.remove(request_id, cancel))
        return future

    def finish(self) -> None:
        """Wait for every request."""
        for pool in self._pools.values():
            pool.shutdown()

    def stop(self) -> None:
        """Drop the requests that wait, cancel those that run, and wait for these."""
        for pool in self._pools.values():
            pool.shutdown(wait=False, cancel_futures=True)
        self.in_flight.cancel_all()
        self.finish()
