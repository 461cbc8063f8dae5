"""`WORKBENCH_LOG=FILE` records why a file was swept, skipped or sent to a hook."""

import os
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import logging


def log(message: str, *arguments: object) -> None:
    """Takes what `logging` takes. Without the variable, that slow module is never imported."""
    if path := os.environ.get("WORKBENCH_LOG"):
        _logger(path).info(message, *arguments, stacklevel=2)


@cache
def _logger(path: str) -> "logging.Logger":
    import logging

    logger = logging.Logger("workbench")
    handler: logging.Handler
    try:
        handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        handler = logging.StreamHandler()
        handler.stream.write(f"WORKBENCH_LOG cannot be written ({error}), so the log goes here.\n")
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(module)s: %(message)s"))
    logger.addHandler(handler)
    return logger
