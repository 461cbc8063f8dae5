"""Following the tree and the journal, so that the UI wakes only on a change."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from workbench.core.response import Response
from workbench.service.workbench import Call, Workbench

if TYPE_CHECKING:
    from workbench.index.tools.browsing import Pulse

__all__ = ["ChangeFeed", "Pulse"]

JOURNAL_POLL_SECONDS = 0.15
TREE_POLL_SECONDS = 0.5
# Where a look at the tree is a sweep, it takes at most this share of the time.
MAX_SWEEP_SHARE = 0.01


class ChangeFeed:
    """Each `follow_` method takes a thread until `stop`, and does its slow imports there."""

    def __init__(self, workbench: Workbench) -> None:
        self._workbench = workbench
        self._call = Call()
        self._stopped = threading.Event()

    def stop(self) -> None:
        self._call.cancel.cancel()
        self._stopped.set()

    def follow_journal(self, changed: Callable[[], object]) -> None:
        from workbench.journal.probe import JournalProbe

        probe = JournalProbe()
        while not self._stopped.wait(JOURNAL_POLL_SECONDS):
            if probe.changed():
                changed()
        probe.close()

    def follow_tree(self, changed: Callable[["Response[Pulse]"], object]) -> None:
        from workbench.index.tools.browsing import pulse

        seen: object = None
        pause = cost = 0.0
        while not self._stopped.wait(pause):
            started = time.thread_time()
            response = self._workbench.perform(pulse, self._call)
            # The lesser of two, so that one slow look, such as the first, slows no later one.
            last_cost, cost = cost, time.thread_time() - started
            pause = max(TREE_POLL_SECONDS, min(last_cost, cost) / MAX_SWEEP_SHARE)
            state = (response.data, response.diagnostics)
            if state != seen:
                seen = state
                changed(response)
