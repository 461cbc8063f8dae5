"""Ending quietly, and with no child left, on Ctrl-C, SIGTERM and a closed terminal."""

import select
import signal
from types import FrameType

# Python runs a handler only when the main thread wakes. A signal that comes just before a wait,
# or goes to another thread, does not wake it.
WAKE_SECONDS = 0.5


def wait_for_input(descriptor: int) -> None:
    while not select.select([descriptor], [], [], WAKE_SECONDS)[0]:
        pass


def exit_on_signals() -> None:
    """Turn each into SystemExit, so that `finally` blocks end the process groups we started."""

    def leave(number: int, frame: FrameType | None) -> None:
        raise SystemExit(128 + number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, leave)
