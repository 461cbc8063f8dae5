"""A bound on checks that walk the project, which may be a home folder of a million files."""

import threading
from collections.abc import Callable
from typing import TypeVar

import msgspec

from workbench.core.cancel import Cancelled, CancelToken
from workbench.core.tool import Context

T = TypeVar("T")

CHECK_TIMEOUT_SECONDS = 10


def within_deadline(context: Context, ask: Callable[[Context], T]) -> T | None:
    cancel = CancelToken()
    timer = threading.Timer(CHECK_TIMEOUT_SECONDS, cancel.cancel)
    timer.start()
    try:
        return ask(msgspec.structs.replace(context, cancel=cancel))
    except Cancelled:
        return None
    finally:
        timer.cancel()
