"""Taking a change out of a file that has been edited since."""

from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.core import git, process
from workbench.core.cancel import CancelToken
from workbench.files.file_state import FileState, state_of

OVERLAP = "It changed afterwards, and an undo would lose that."


def merged_back(
    now: FileState, after: FileState, before: FileState, cancel: CancelToken
) -> FileState | None:
    """Merge the step from `after` back to `before` into `now`. None where they overlap."""
    if now.content is None or after.content is None or before.content is None:
        return None
    if now.is_symlink or after.is_symlink or before.is_symlink:
        return None
    mode = before.mode if now.mode == after.mode and before.mode else now.mode
    if now.content in (after.content, before.content):
        return state_of(before.content, mode)
    if after.content == before.content:
        return state_of(now.content, mode)
    sides = {"now": now.content, "after": after.content, "before": before.content}
    with TemporaryDirectory() as folder:
        for name, content in sides.items():
            Path(folder, name).write_bytes(content)
        merge = process.run(
            ["git", "merge-file", "--stdout", *sides],
            cwd=folder,
            timeout=git.TIMEOUT_SECONDS,
            cancel=cancel,
            capture_limit=git.MAX_OUTPUT_BYTES,
        )
    # git also fails on a binary file, which has no lines to keep apart.
    return None if merge.exit_code else state_of(merge.stdout, mode)
