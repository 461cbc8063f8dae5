"""Following the tree and the journal on threads that wake the UI only on a change."""

import threading
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual.message import Message
from textual.message_pump import MessagePump

from workbench.core.response import Response
from workbench.service.workbench import Call, Workbench

if TYPE_CHECKING:
    from workbench.index.tools.browsing import Pulse

JOURNAL_SECONDS = 0.15
TREE_SECONDS = 0.5
# Where a look at the tree is a sweep, it takes at most this share of the time.
SWEEP_SHARE = 0.01


class JournalChanged(Message):
    pass


@dataclass
class TreeChanged(Message):
    response: "Response[Pulse]"


class Monitor:
    def __init__(self, workbench: Workbench, listener: MessagePump) -> None:
        self._workbench = workbench
        self._listener = listener
        self._call = Call()
        self._stopped = threading.Event()

    def stop(self) -> None:
        self._call.cancel.cancel()
        self._stopped.set()

    def follow_journal(self) -> None:
        from workbench.journal.probe import JournalProbe

        probe = JournalProbe()
        while not self._stopped.wait(JOURNAL_SECONDS):
            if probe.changed():
                self._listener.post_message(JournalChanged())
        probe.close()

    def follow_tree(self) -> None:
        from workbench.index.tools.browsing import pulse

        seen: object = None
        pause = cost = 0.0
        while not self._stopped.wait(pause):
            started = time.thread_time()
            response = self._workbench.perform(pulse, self._call)
            # The lesser of two, so that one slow look, such as the first, slows no later one.
            last_cost, cost = cost, time.thread_time() - started
            pause = max(TREE_SECONDS, min(last_cost, cost) / SWEEP_SHARE)
            if seen != (seen := (response.data, response.diagnostics)):
                self._listener.post_message(TreeChanged(response))
