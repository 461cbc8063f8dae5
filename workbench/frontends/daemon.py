"""The daemon: the JSON-lines loop on a Unix socket, serving the index alone."""

import os
import signal
import socket
import stat
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import permutations
from pathlib import Path

from workbench.core.config_files import configured_roots, load_config, user_config_path
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_io import exclusive_lock
from workbench.core.folders import make_private
from workbench.core.roots import canonical
from workbench.frontends.jsonlines.session import Session
from workbench.frontends.signals import wait_for_input
from workbench.index.tools.browsing import pulse
from workbench.service.daemon_client import short_address, socket_path
from workbench.service.registry import INDEX_TOOLS
from workbench.service.workbench import Call, Workbench

SERVED_TOOLS = frozenset({"tools", "cancel", *INDEX_TOOLS})
# A client that takes none of its answer for this long is dropped.
SEND_TIMEOUT_SECONDS = 30


def daemon_roots(flags: Sequence[str]) -> list[Path]:
    if flags and not os.environ.get("TRACE_PATH"):
        entries = list(flags)
    else:
        entries = configured_roots(load_config(None)[0])
    if not entries:
        raise _refusal(f"No roots. Pass --root, or set `roots` in {user_config_path()}.")
    for entry in entries:
        if not os.path.isabs(entry):
            raise _refusal(f"The root {entry} is relative. Give an absolute path.")
        if not os.path.isdir(entry):
            raise _refusal(f"The root {entry} does not exist as a folder. Correct or remove it.")
    roots = [canonical(entry, Path()) for entry in entries]
    for outer, inner in permutations(roots, 2):
        if outer == inner:
            raise _refusal(f"The root {outer} is a duplicate. List it once.")
        if inner.is_relative_to(outer):
            raise _refusal(f"The roots {outer} and {inner} overlap. Keep one of them.")
    return roots


def _refusal(message: str) -> ToolError:
    return ToolError(Fault.INVALID_CONFIG, message)


def serve(roots: Sequence[Path]) -> None:
    """Answer on the socket until a signal arrives."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    path = socket_path()
    workbench = Workbench(
        roots, cwd=roots[0], long_lived=True, journal_calls=False, daemon="never", only=SERVED_TOOLS
    )
    with _listening(path) as listener, workbench:
        print(f"Serving {', '.join(map(str, roots))} on {path}", file=sys.stderr, flush=True)
        warm_up = Call()
        warming = threading.Thread(target=_warm_up, args=(workbench, warm_up))
        warming.start()
        clients: list[_Client] = []
        try:
            while True:
                wait_for_input(listener.fileno())
                connection, _ = listener.accept()
                clients = [client for client in clients if client.is_alive()]
                clients.append(_Client(workbench, connection))
                clients[-1].start()
        finally:
            warm_up.cancel.cancel()
            for client in clients:
                client.hang_up()
            for thread in (warming, *clients):
                if thread.is_alive():
                    thread.join()


def _warm_up(workbench: Workbench, call: Call) -> None:
    for root in workbench.roots.own:
        with suppress(ToolError):
            for note in workbench.narrowed(str(root), None).perform(pulse, call).diagnostics:
                if note.code != Fault.CANCELLED:
                    print(f"{note.code}: {note.message}", file=sys.stderr, flush=True)


class _Client(threading.Thread):
    """Each has its own threads, so a slow one holds up nobody else."""

    def __init__(self, workbench: Workbench, connection: socket.socket) -> None:
        super().__init__()
        connection.settimeout(SEND_TIMEOUT_SECONDS)
        self._connection = connection
        self._session = Session(workbench, self._read, connection.sendall)

    def run(self) -> None:
        with self._connection:
            self._session.serve()

    def hang_up(self) -> None:
        self._session.abandon()
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def _read(self) -> bytes:
        while not self._session.abandoned:
            try:
                return self._connection.recv(256 * 1024)
            except TimeoutError:
                continue
            except OSError:
                self._session.abandon()
        return b""


@contextmanager
def _listening(path: Path) -> Iterator[socket.socket]:
    with ExitStack() as stack:
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        try:
            make_private(path.parent)
            stack.enter_context(exclusive_lock(Path(f"{path}.lock"), wait_seconds=0))
            _remove_stale(path)
            with short_address(path) as address:
                previous = os.umask(0o177)
                try:
                    listener.bind(address)
                finally:
                    os.umask(previous)
            listener.listen(128)
        except TimeoutError:
            message = f"A daemon is already running on {path}. Stop it, or set TRACE_SOCKET."
            raise ToolError(Fault.STATE_UNAVAILABLE, message) from None
        except OSError as error:
            message = f"Cannot listen on {path}: {error}. Set TRACE_SOCKET to another path."
            raise ToolError(Fault.STATE_UNAVAILABLE, message) from None
        stack.callback(path.unlink, missing_ok=True)
        yield listener


def _remove_stale(path: Path) -> None:
    """Remove a socket on which nothing listens, and nothing else."""
    with suppress(FileNotFoundError), socket.socket(socket.AF_UNIX) as probe:
        if not stat.S_ISSOCK(path.lstat().st_mode):
            raise FileExistsError("something that is not a socket is there")
        try:
            with short_address(path) as address:
                probe.connect(address)
        except ConnectionRefusedError:
            path.unlink()
        else:
            raise TimeoutError
