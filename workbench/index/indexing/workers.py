"""Parsing on every core. tree-sitter holds the GIL, so that takes processes."""

import marshal
import os
import select
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from workbench.index.indexing import jobs
from workbench.index.indexing.jobs import ParseJob
from workbench.index.storage.database import IndexReplaced
from workbench.index.storage.fingerprint import fingerprint
from workbench.index.storage.rows import Rows
from workbench.languages.facts import Use

PARSE_TIMEOUT_SECONDS = 120
IDLE_SECONDS = 2
BACKGROUND_NICENESS = 10


class Worker:
    """One process, started when first needed. A file that crashes the parser takes only it down."""

    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._process: subprocess.Popen[bytes] | None = None
        self._dismissed = False

    def perform(self, batch: Sequence[ParseJob]) -> list[Any]:
        if not self.start():
            return [jobs.perform(job) for job in batch]
        with suppress(OSError, EOFError):
            return self._exchange(batch)
        # Find out which file it was, if any: the process may have been killed from outside.
        results: list[Any] = []
        for job in batch:
            try:
                results += self._exchange([job]) if self.start() else [jobs.perform(job)]
            except (OSError, EOFError):
                results.append("could not be parsed: the parser crashed or hung")
        return results

    def dismiss(self) -> None:
        """Send the worker away, from any thread."""
        self._dismissed = True
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError), process:
                pass
            process.wait()

    def start(self) -> bool:
        """Start a process. False if none can start, or it would run other code than ours."""
        if not (self._process or self._dismissed):
            with suppress(OSError, EOFError):
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", jobs.__name__],
                    cwd="/",
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    # Out of reach of Ctrl+C. In a session of its own, Linux would ignore niceness.
                    process_group=0,
                )
                niceness = os.getpriority(os.PRIO_PROCESS, 0) + self._niceness
                os.setpriority(os.PRIO_PROCESS, self._process.pid, niceness)
                if msgspec.msgpack.decode(self._receive()) == fingerprint():
                    return True
            self.stop()
        if self._dismissed:
            raise IndexReplaced
        return self._process is not None

    def _exchange(self, batch: Sequence[ParseJob]) -> list[Any]:
        assert self._process
        assert self._process.stdin
        shape = list[Rows | str] if batch[0].uses_of is None else list[list[Use] | str]
        try:
            jobs.send(self._process.stdin, batch)
            return msgspec.msgpack.decode(self._receive(), type=shape)
        except (OSError, EOFError):
            self.stop()
            if self._dismissed:
                raise IndexReplaced from None
            raise

    def _receive(self) -> Any:
        assert self._process
        assert self._process.stdout
        answer = select.poll()
        answer.register(self._process.stdout, select.POLLIN)
        if not answer.poll(PARSE_TIMEOUT_SECONDS * 1000):
            raise TimeoutError
        return marshal.load(self._process.stdout)


class Task:
    """Work for a pool thread. Whoever waits for it raises what it raised."""

    def __init__(self, work: Callable[[Worker], object]) -> None:
        self.work = work
        self.done = False
        self.error: Exception | None = None


class Pool:
    """A thread for each worker. Both go away when there is nothing to do."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._tasks: deque[Task] = deque()
        self._threads: dict[Worker, threading.Thread] = {}
        self._closed = False

    def submit(self, tasks: Sequence[Task], *, urgent: bool) -> None:
        with self._changed:
            if urgent:
                self._tasks.extendleft(reversed(tasks))
            else:
                self._tasks.extend(tasks)
            while not self._closed and len(self._threads) < min(_cores(), len(self._tasks)):
                # Work that nobody waits for gives way to the queries of other agents.
                worker = Worker(0 if urgent else BACKGROUND_NICENESS)
                thread = threading.Thread(target=self._work, args=(worker,), daemon=True)
                self._threads[worker] = thread
                thread.start()
            self._changed.notify_all()

    def start_workers(self) -> None:
        """Start workers ahead of their tasks, since each takes a tenth of a second."""
        self.submit([Task(Worker.start) for _ in range(_cores())], urgent=True)

    def withdraw(self, tasks: Sequence[Task]) -> None:
        unwanted = set(tasks)
        with self._changed:
            self._tasks = deque(task for task in self._tasks if task not in unwanted)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            threads = dict(self._threads)
            self._changed.notify_all()
        for worker in threads:
            worker.dismiss()
        for thread in threads.values():
            thread.join()

    def _work(self, worker: Worker) -> None:
        while task := self._next_task(worker):
            try:
                task.work(worker)
            except Exception as error:  # noqa: BLE001
                task.error = error
            task.done = True

    def _next_task(self, worker: Worker) -> Task | None:
        with self._changed:
            self._changed.wait_for(lambda: self._tasks or self._closed, IDLE_SECONDS)
            if self._tasks and not self._closed:
                return self._tasks.popleft()
            worker.stop()
            del self._threads[worker]
            return None


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
