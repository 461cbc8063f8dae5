"""The limit on text for a model, and the files that hold what did not fit."""

import os
import time
from contextlib import suppress
from pathlib import Path

from workbench.core.folders import cache_folder, make_private
from workbench.core.masking import masked

MAX_LINES = 2000
MAX_BYTES = 50 * 1024
KEPT_SECONDS = 24 * 3600
MAX_KEPT_BYTES = 256 * 1024 * 1024


def fit(body: str, footer: str, max_bytes: int = MAX_BYTES) -> tuple[str, bool, str | None]:
    """Join body and footer within the limits: the text, whether it was cut, and its full copy.

    The footer holds the verdict, so the body gives way first.
    """
    whole = "\n".join(part for part in (body, footer) if part)
    if whole.count("\n") < MAX_LINES and len(whole.encode()) <= max_bytes:
        return whole, False, None
    saved = save_full_output(whole)
    notice = f"[Output cut. All of it is in {saved}]" if saved else "[Output cut. Ask for less.]"
    room = max_bytes - len(notice.encode()) - 2
    footer = _head(footer, MAX_LINES // 2, room // 2)
    body = _head(body, MAX_LINES - footer.count("\n") - 2, room - len(footer.encode()))
    return "\n".join(part for part in (body, footer, notice) if part), True, saved


def _head(text: str, max_lines: int, max_bytes: int) -> str:
    kept = text.encode()[: max(0, max_bytes)].decode(errors="ignore")
    lines = kept.split("\n")
    if len(kept) < len(text) and len(lines) > 1:
        lines.pop()
    return "\n".join(lines[:max_lines])


def save_full_output(text: str) -> str | None:
    """Store a text without its secrets, and give the file's path. None where there is no room."""
    import tempfile

    try:
        folder = make_private(make_private(cache_folder()) / "output")
        _remove_old(folder)
        descriptor, path = tempfile.mkstemp(".txt", dir=folder)
    except OSError:
        return None
    try:
        with open(descriptor, "wb") as file:
            file.write(masked(text).encode())
    except OSError:
        os.unlink(path)
        return None
    return path


def _remove_old(folder: Path) -> None:
    files = []
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            files.append((path.stat(), path))
    total = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        total += status.st_size
        if total > MAX_KEPT_BYTES or time.time() - status.st_mtime > KEPT_SECONDS:
            path.unlink(missing_ok=True)
