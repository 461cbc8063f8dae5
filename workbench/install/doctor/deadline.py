"""A bound on checks that walk the project, which may be a home folder of a million files."""

import threading
from collections.abc import Callable
from typing import TypeVar

import msgspec

from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import ToolError
from workbench.core.tool import Context

T = TypeVar("T")

SECONDS = 10


def within_patience(context: Context, ask: Callable[[Context], T]) -> T | None:
    cancel = CancelToken()
    timer = threading.Timer(SECONDS, cancel.cancel)
    timer.start()
    try:
        return ask(msgspec.structs.replace(context, cancel=cancel))
    except ToolError:
        if cancel.cancelled:
            return None
        raise
    finally:
        timer.cancel()
