"""What files held while they were clean against a commit: the bytes of a checkout, not a blob's."""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from workbench.core.diagnostics import ToolError
from workbench.core.git import Git
from workbench.files.changes import Blob, blobs_at
from workbench.files.file_state import (
    ABSENT,
    MAX_FILE_BYTES,
    UNKNOWN,
    FileState,
    own_status,
    read_state,
    state_of,
)
from workbench.files.line_ends import LineEnds

_REWRITING_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")
_OFF = ("false", "no", "off", "0")


def committed_states(
    git: Git,
    commit: str | None,
    files: Sequence[Path],
    line_ends: Mapping[str, LineEnds] | None = None,
) -> Iterator[tuple[Path, FileState]]:
    """The state of each file in a commit, where None is the time before the first.

    `line_ends` were noted while this commit was checked out. Without them, git's settings tell.
    """
    missing, state = set(files), ABSENT
    try:
        attributes = None
        for blob in blobs_at(git, commit, files, MAX_FILE_BYTES) if commit else ():
            if blob.path in missing and not stat.S_ISDIR(blob.mode):
                attributes = _attributes(git, files) if attributes is None else attributes
                missing.remove(blob.path)
                yield blob.path, _checked_out(git, blob, attributes.get(blob.path, {}), line_ends)
    except ToolError:
        state = UNKNOWN
    yield from ((path, state) for path in sorted(missing))


def _attributes(git: Git, files: Sequence[Path]) -> dict[Path, dict[str, str]]:
    names = b"".join(os.fsencode(f"{file.relative_to(git.top)}\0") for file in files)
    fields = git.output("check-attr", "-z", "--stdin", "--all", stdin=names).split(b"\0")
    attributes: dict[Path, dict[str, str]] = {}
    for name, key, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        attributes.setdefault(git.path(name), {})[os.fsdecode(key)] = os.fsdecode(value)
    return attributes


def _checked_out(
    git: Git, blob: Blob, attributes: Mapping[str, str], line_ends: Mapping[str, LineEnds] | None
) -> FileState:
    if blob.content is None:
        return UNKNOWN
    if stat.S_ISLNK(blob.mode):
        return state_of(blob.content, stat.S_IFLNK)
    content = blob.content
    if line_ends and (noted := line_ends.get(str(blob.path))):
        state = state_of(noted.applied_to(content), _mode(git, blob))
        if state.digest == noted.digest:
            return state
        return state_of(content, state.mode)._replace(guessed=True)
    is_convertible = line_ends is None and b"\r" not in content and b"\0" not in content
    if is_convertible and _had_crlf(git, blob.path, attributes):
        content = content.replace(b"\n", b"\r\n")
    # A filter such as LFS's is a program, and reading history runs none.
    rewritten = any(attributes.get(key, "unset") != "unset" for key in _REWRITING_ATTRIBUTES)
    return state_of(content, _mode(git, blob))._replace(guessed=rewritten)


def _had_crlf(git: Git, path: Path, attributes: Mapping[str, str]) -> bool:
    """Guess whether a file had CRLF, since git stores LF for any that it converts."""
    text, eol, autocrlf = (
        attributes.get("text"),
        attributes.get("eol"),
        git.core_setting("autocrlf"),
    )
    if text == "unset" or not (text or eol or autocrlf not in ("", *_OFF)):
        return False
    if eol == "crlf":
        return True
    if eol is None and (autocrlf not in ("", "input", *_OFF) or git.core_setting("eol") == "crlf"):
        return True
    return b"\r\n" in (read_state(path).content or b"")


def _mode(git: Git, blob: Blob) -> int:
    """A committed file's mode: git's executable bit, and the other bits as they are now."""
    status = own_status(blob.path)
    mode = status.st_mode if status else 0
    if not stat.S_ISREG(mode):
        return blob.mode
    if (mode ^ blob.mode) & stat.S_IXUSR == 0 or git.core_setting("filemode") in _OFF:
        return mode
    readers_may_run = (mode & 0o444) >> 2
    return mode | readers_may_run if blob.mode & stat.S_IXUSR else mode & ~0o111
