"""Following the tree and the journal, so that the UI and `test --watch` wake on a change."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from workbench.core.cancel import Cancelled
from workbench.core.diagnostics import ToolError
from workbench.core.folders import data_folder, make_private
from workbench.core.response import Response
from workbench.files.ignore_rules import IGNORE_FILES
from workbench.files.walk import walk
from workbench.service.workbench import Call, Workbench

if TYPE_CHECKING:
    from workbench.index.tools.browsing import Pulse

__all__ = ["Pulse"]

TICK_MS = 500
RETRY_SECONDS = 2
# Where a look at the tree is a sweep, it takes at most this share of the time.
MAX_SWEEP_SHARE = 0.01
MAX_RERUNS_FOR_OWN_WRITES = 2
# inotify needs a watch for each folder, so the ignored ones are left out. macOS needs only one.
_IS_RECURSIVE = sys.platform != "linux"


class ChangeFeed:
    """Each `follow_` method takes a thread until `stop`, and does its slow imports there."""

    def __init__(self, workbench: Workbench) -> None:
        self._workbench = workbench
        self._root = workbench.roots.project
        self._call = Call()
        self.stopped = threading.Event()

    def stop(self) -> None:
        self._call.cancel.cancel()
        self.stopped.set()

    def follow_journal(self, changed: Callable[[], object]) -> None:
        from workbench.journal.probe import JournalProbe

        # A quiet tick asks too, since macOS may report a write only when its file is closed.
        with closing(JournalProbe()) as probe:
            for _ in self._wakes(lambda: {str(make_private(data_folder()))}):
                if probe.changed():
                    changed()

    def follow_tree(self, changed: Callable[["Response[Pulse]"], object]) -> None:
        from workbench.index.tools.browsing import pulse

        seen: object = None
        is_settled, cost = False, 0.0
        for has_changed in self._wakes(self._folders):
            if is_settled and not has_changed:
                continue
            started = time.thread_time()
            response = self._workbench.perform(pulse, self._call)
            last_cost, cost = cost, time.thread_time() - started
            is_settled = bool(response.data and not response.data.pending)
            if (state := (response.data, response.diagnostics)) != seen:
                seen = state
                changed(response)
            # The lesser of two, so that one slow look, such as the first, slows no later one.
            self.stopped.wait(min(last_cost, cost) / MAX_SWEEP_SHARE)

    def follow_with_tests(self, run_tests: Callable[[], object]) -> None:
        """Run the tests now, and again whenever a file's content differs from after that run.

        A file that changed meanwhile counts if it made the evidence lapse. If the same ones do so
        run after run, the tests themselves write them.
        """
        tested, repeats = None, 0
        last_edited: set[str] = set()
        for has_changed in self._wakes(self._folders):
            if (tested is None or has_changed) and (before := self._digests()) != tested:
                run_tests()
                tested = self._digests()
                changed = {str(self._root / path) for path, _ in before.items() ^ tested.items()}
                lapsed = changed & self._stale_files() if changed else set()
                edited = {path for path in lapsed if os.path.relpath(path, self._root) in before}
                repeats = repeats + 1 if lapsed and edited == last_edited else 0
                last_edited = edited
                if lapsed and repeats < MAX_RERUNS_FOR_OWN_WRITES:
                    tested = None

    def _digests(self) -> dict[str, str]:
        from workbench.files.snapshot import TreeSnapshot

        taken = self._workbench.ask(lambda c: TreeSnapshot(c, self._root).hashes, self._call)
        return taken.data or {}

    def _stale_files(self) -> set[str]:
        evidence = self._workbench.call("evidence", {"path": str(self._root)}, self._call).data
        projects = evidence.projects if evidence else ()
        return {path for each in projects for path in each.stale_files}

    def _folders(self) -> set[str]:
        below = () if _IS_RECURSIVE else walk(self._root, cancel=self._call.cancel).folders
        return {str(self._root), *below}

    def _wakes(self, list_folders: Callable[[], set[str]]) -> Iterator[bool]:
        """Yield True when something may have changed in the folders, and False at a quiet tick."""
        yield True
        from watchfiles import Change, watch

        while not self.stopped.is_set():
            # A folder may go before it is watched, and the system may have no watch left.
            with suppress(OSError, RuntimeError, ToolError, Cancelled):
                folders = list_folders()
                batches = watch(
                    *folders,
                    watch_filter=None,
                    debounce=TICK_MS,
                    stop_event=self.stopped,
                    rust_timeout=TICK_MS,
                    yield_on_timeout=True,
                    recursive=_IS_RECURSIVE,
                    ignore_permission_denied=True,
                )
                for number, batch in enumerate(batches):
                    # The first stands for whatever happened before the watch began.
                    yield bool(batch) or not number
                    new = {p for change, p in batch if change == Change.added and os.path.isdir(p)}
                    is_outdated = new or any(path.endswith(IGNORE_FILES) for _, path in batch)
                    # A folder that was deleted and made again has lost its watch.
                    if is_outdated and list_folders() != folders - new:
                        break
                continue
            self.stopped.wait(RETRY_SECONDS)
            yield True
