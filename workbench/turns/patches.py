"""The bounded patch that the journal keeps of each file."""

from pathlib import Path

from workbench.files.file_state import ABSENT, FileState
from workbench.files.patches import unified_hunks
from workbench.journal.records import Change, Origin, TurnFile

MAX_PATCH_CHARACTERS = 16_000


def describe(path: Path, origin: Origin, before: FileState, after: FileState) -> TurnFile:
    change: Change = "deleted" if after == ABSENT else "added" if before == ABSENT else "modified"
    old, new = (b"" if state == ABSENT else state.content for state in (before, after))
    if old is None or new is None or b"\0" in old or b"\0" in new:
        return TurnFile(str(path), change, origin, None)
    patch = "\n".join(unified_hunks(_lines(old), _lines(new)))
    if len(patch) > MAX_PATCH_CHARACTERS:
        left_out = patch.count("\n", MAX_PATCH_CHARACTERS)
        patch = f"{patch[:MAX_PATCH_CHARACTERS]}\n[... patch cut, {left_out:,} lines left out]"
    return TurnFile(str(path), change, origin, patch)


def _lines(content: bytes) -> list[str]:
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []
