"""Keeping the start of a command short."""

import sys


def load_msgspec_alone() -> None:
    """Import msgspec without typing_extensions, which it loads wherever that is installed.

    From Python 3.11 on it gains nothing by that, and a one-shot query pays a tenth of its time.
    """
    if "typing_extensions" in sys.modules:
        return
    sys.modules["typing_extensions"] = None  # type: ignore[assignment]  # makes its import fail
    try:
        import msgspec  # noqa: F401
    finally:
        del sys.modules["typing_extensions"]
