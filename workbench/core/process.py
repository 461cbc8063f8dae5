"""The one subprocess runner: argument arrays, a timeout, bounded capture, group kill."""

import errno
import os
import selectors
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import msgspec

from workbench.core.cancel import CancelToken
from workbench.core.capture import HeadAndTail, LineSplitter
from workbench.core.diagnostics import Fault, ToolError

POLL_SECONDS = 0.02
TERMINATE_GRACE_SECONDS = 0.3
DRAIN_SECONDS = 1.0
TICK_SECONDS = 0.2
READ_BYTES = 256 * 1024

LineHandler = Callable[[list[bytes]], bool | None]
"""Takes the next complete lines of stdout, without their newline. True stops the program."""


class Finished(msgspec.Struct, frozen=True):
    exit_code: int
    """Negative when a signal ended the program."""
    stdout: bytes
    stderr: bytes
    duration_ms: int
    timed_out: bool
    stopped: bool
    """A handler had seen enough."""
    cut: bool
    """The middle of stdout or stderr was dropped."""


def find_program(name: str, env: Mapping[str, str] | None = None) -> str | None:
    """Look on PATH, except in its relative entries: those lead into the folder being opened."""
    folders = (folder for folder in os.get_exec_path(env) if folder[:1] == "/")
    candidates = (os.path.join(folder, name) for folder in folders)
    return next((c for c in candidates if os.access(c, os.X_OK) and os.path.isfile(c)), None)


def shown(argv: Sequence[str]) -> str:
    """A command as a person would type it."""
    return shlex.join([os.path.basename(argv[0]), *argv[1:]])


def argument_batches(arguments: Sequence[str], budget: int = 100_000) -> Iterator[list[str]]:
    """Split a list so that each part fits on one command line on every platform."""
    batch: list[str] = []
    used = 0
    for argument in arguments:
        size = len(os.fsencode(argument)) + 9  # its NUL and its pointer
        if batch and used + size > budget:
            yield batch
            batch, used = [], 0
        batch.append(argument)
        used += size
    if batch:
        yield batch


def run(
    argv: Sequence[str],
    *,
    cwd: str | Path,
    timeout: float,
    cancel: CancelToken,
    env: Mapping[str, str] | None = None,
    stdin: bytes | None = None,
    merge_stderr: bool = False,
    capture_limit: int = 1024 * 1024,
    on_lines: LineHandler | None = None,
    line_limit: int = 16 * 1024 * 1024,
    on_tick: Callable[[], bool] | None = None,
    dies_with_us: bool = False,
    clean_up_seconds: float = 0,
) -> Finished:
    """Run a program to its end. Nothing of its process group outlives the call.

    `env` is added to ours. Each stream keeps its first and last `capture_limit / 2` bytes, while
    `on_lines` sees every line of stdout, cut to `line_limit`. Cancellation raises Cancelled and a
    program that cannot start raises TOOL_UNAVAILABLE; a timeout is the caller's to word.
    `dies_with_us` ends the group even after a `kill -9` of this process, at the cost of a shell.
    `on_tick` is called a few times a second, and ends the program by answering True. With
    `clean_up_seconds`, a program is ended as by Ctrl-C first, and gets that long to finish.
    """
    cancel.check()
    started = ticked = time.monotonic()
    process = _start(argv, cwd, env, stdin is not None, merge_stderr, bool(clean_up_seconds))
    with process, ExitStack() as guard, selectors.DefaultSelector() as selector:
        streams = _Streams(process, selector, stdin, capture_limit, on_lines, line_limit)
        timed_out = False
        try:
            if dies_with_us:
                guard.enter_context(if_killed(_guard_of(process, clean_up_seconds)))
            while process.poll() is None and not (streams.stopped or timed_out):
                cancel.check()
                if streams.is_open:
                    streams.pump(POLL_SECONDS)
                else:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(POLL_SECONDS)
                if on_tick and time.monotonic() - ticked > TICK_SECONDS:
                    streams.stopped, ticked = on_tick(), time.monotonic()
                timed_out = time.monotonic() - started > timeout and process.poll() is None
        finally:
            try:
                if clean_up_seconds and process.poll() is None:
                    _interrupt(process, streams, clean_up_seconds)
            finally:
                _end_group(process)
        streams.drain()
    return Finished(
        exit_code=process.returncode,
        stdout=streams.stdout.value(),
        stderr=streams.stderr.value(),
        duration_ms=round((time.monotonic() - started) * 1000),
        timed_out=timed_out,
        stopped=streams.stopped,
        cut=streams.stdout.dropped + streams.stderr.dropped > 0,
    )


def _start(
    argv: Sequence[str],
    cwd: str | Path,
    env: Mapping[str, str] | None,
    has_stdin: bool,
    merge_stderr: bool,
    is_interruptible: bool,
) -> subprocess.Popen[bytes]:
    # A background job ignores SIGINT, and its children would inherit that.
    is_deaf = is_interruptible and signal.getsignal(signal.SIGINT) is signal.SIG_IGN
    program = argv[0] if "/" in argv[0] else find_program(argv[0])
    if program is None:
        raise ToolError(Fault.TOOL_UNAVAILABLE, f"{argv[0]} is not on PATH. Install it.")
    try:
        return subprocess.Popen(
            [program, *argv[1:]],
            cwd=cwd,
            env=_outside_make({**os.environ, **(env or {})}),
            stdin=subprocess.PIPE if has_stdin else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merge_stderr else subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL) if is_deaf else None,
        )
    except ValueError as error:
        message = f"An argument cannot be passed to {argv[0]}: {error}. Remove that character."
        raise ToolError(Fault.INVALID_ARGUMENT, message) from None
    except OSError as error:
        if error.errno == errno.E2BIG:
            message = f"The arguments are too long to pass to {argv[0]}. Shorten them."
            raise ToolError(Fault.INVALID_ARGUMENT, message) from None
        message = f"{argv[0]} could not start: {error}. Check that it is installed and runnable."
        raise ToolError(Fault.TOOL_UNAVAILABLE, message) from None


def _outside_make(env: dict[str, str]) -> dict[str, str]:
    """A make that started us would pass its flags, such as --ignore-errors, to a project's own."""
    if env.pop("MAKELEVEL", None):
        for name in ("MAKEFLAGS", "MFLAGS", "MAKEOVERRIDES"):
            env.pop(name, None)
    return env


@contextmanager
def if_killed(script: str, cwd: str | Path = "/") -> Iterator[None]:
    """Run a shell script if we die in here. It waits on a pipe, which the kernel then closes."""
    with subprocess.Popen(
        ["/bin/sh", "-c", f"read line; {script}"],
        cwd=cwd,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as guard:
        try:
            yield
        finally:
            guard.kill()


def _guard_of(process: subprocess.Popen[bytes], clean_up_seconds: float) -> str:
    """A script that ends the process's group."""
    group = f"-- -{process.pid}"
    seconds = " ".join(map(str, range(round(clean_up_seconds))))
    gently = (
        f"kill -s INT {group}; for _ in {seconds}; do sleep 1; kill -s 0 {group} || exit; done;"
    )
    return f"{gently if seconds else ''} kill -s KILL {group}"


def _interrupt(process: subprocess.Popen[bytes], streams: "_Streams", seconds: float) -> None:
    """Send Ctrl-C and wait. A wrapper may end at once, so the closing of the output tells."""
    deadline = time.monotonic() + seconds
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGINT)
    while (streams.is_open or process.poll() is None) and time.monotonic() < deadline:
        streams.pump(POLL_SECONDS)


def _end_group(process: subprocess.Popen[bytes]) -> None:
    # macOS answers EPERM for a group that holds only zombies.
    gone = (ProcessLookupError, PermissionError)
    if process.poll() is None:
        with suppress(*gone, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(TERMINATE_GRACE_SECONDS)
    with suppress(*gone):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


class _Streams:
    """Moves bytes to and from one process without ever blocking on it."""

    def __init__(
        self,
        process: subprocess.Popen[bytes],
        selector: selectors.BaseSelector,
        stdin: bytes | None,
        capture_limit: int,
        on_lines: LineHandler | None,
        line_limit: int,
    ) -> None:
        self.stdout = HeadAndTail(capture_limit)
        self.stderr = HeadAndTail(capture_limit)
        self.stopped = False
        self._selector = selector
        self._stdin = process.stdin
        self._unsent = memoryview(stdin or b"")
        self._on_lines = on_lines
        self._lines = LineSplitter(line_limit)
        for pipe, capture in ((process.stdout, self.stdout), (process.stderr, self.stderr)):
            if pipe:
                selector.register(pipe, selectors.EVENT_READ, capture)
        if process.stdin:
            os.set_blocking(process.stdin.fileno(), False)
            selector.register(process.stdin, selectors.EVENT_WRITE)

    @property
    def is_open(self) -> bool:
        return bool(self._selector.get_map())

    def pump(self, wait: float) -> bool:
        """Serve the pipes that are ready, and say whether any was."""
        ready = self._selector.select(wait)
        for key, _ in ready:
            if key.data is None:
                self._send(key)
            elif chunk := os.read(key.fd, READ_BYTES):
                key.data.add(chunk)
                if key.data is self.stdout and self._on_lines:
                    self._deliver(self._lines.feed(chunk))
            else:
                self._selector.unregister(key.fileobj)
        return bool(ready)

    def drain(self) -> None:
        """Take what is left. A daemon that left the group may hold a pipe open for ever."""
        deadline = time.monotonic() + DRAIN_SECONDS
        while self.is_open and not self.stopped and self.pump(0):
            if time.monotonic() > deadline:
                self.pump(0)
                break
        self._deliver(self._lines.finish())

    def _deliver(self, lines: list[bytes]) -> None:
        if lines and self._on_lines and not self.stopped:
            self.stopped = bool(self._on_lines(lines))

    def _send(self, key: selectors.SelectorKey) -> None:
        try:
            self._unsent = self._unsent[os.write(key.fd, self._unsent) :]
        except BrokenPipeError:
            self._unsent = self._unsent[:0]
        if not self._unsent and self._stdin:
            self._selector.unregister(key.fileobj)
            self._stdin.close()
