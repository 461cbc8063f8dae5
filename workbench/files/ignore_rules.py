"""The files that say what is ignored, and what only git can tell about them."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_io import MAX_CONFIG_BYTES, read_or_empty
from workbench.core.worktrees import shared_git_folder

IGNORE_FILES = (".gitignore", ".ignore")
MAX_IGNORE_FILE_BYTES = 16 * MAX_CONFIG_BYTES
_EXCLUDES_SETTING = re.compile(rb'(?im)^[ \t]*excludesfile\s*=\s*"?([^"\r\n]+)')


def rules_above(root: Path) -> Iterator[str]:
    """The files outside a root that bear on what is ignored in it, present or not."""
    for folder in root.parents:
        yield from (str(folder / name) for name in IGNORE_FILES)
        if os.access(folder / ".git", os.F_OK):
            yield from rules_of_repository(folder)
        else:
            yield str(folder / ".git/config")
    user_git = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "git"
    yield str(user_git / "ignore")
    for config in (Path.home() / ".gitconfig", user_git / "config"):
        yield str(config)
        yield from _excludes_named_in(config, root)


def rules_of_repository(top: Path) -> list[str]:
    shared = shared_git_folder(top)
    config = shared / "config"
    return [str(shared / "info/exclude"), str(config), *_excludes_named_in(config, top)]


def has_own_excludes(top: Path) -> bool:
    return bool(_excludes_named_in(shared_git_folder(top) / "config", top))


def _excludes_named_in(config: Path, top: Path) -> list[str]:
    names = _EXCLUDES_SETTING.findall(read_or_empty(config, MAX_CONFIG_BYTES))
    return [str(top / os.path.expanduser(os.fsdecode(name.strip()))) for name in names]


def refuse_endless(rule_files: Iterable[str]) -> None:
    """Refuse an ignore file without an end, such as a FIFO, which would hang a walk."""
    for path in rule_files:
        try:
            status = os.stat(path)
        except OSError:
            continue
        is_plain = stat.S_ISREG(status.st_mode) and status.st_size <= MAX_IGNORE_FILE_BYTES
        if not (is_plain or stat.S_ISDIR(status.st_mode) or os.path.samefile(path, os.devnull)):
            message = (
                f"{path} should hold ignore rules, but it is not a regular file of at most "
                f"{MAX_IGNORE_FILE_BYTES >> 20} MiB. Replace or remove it."
            )
            raise ToolError(Fault.INVALID_CONFIG, message, path=path)


def ignored_by_git(top: Path, cancel: CancelToken) -> list[str]:
    """The untracked files and folders that a rule matches."""
    options = ("--porcelain", "-z", "--no-renames", "--ignored=matching", "--ignore-submodules")
    entries = _ask_git(top, cancel, "status", "--untracked-files=normal", *options)
    return [str(top / entry[3:]) for entry in entries if entry.startswith("!! ")]


def tracked_though_ignored(top: Path, cancel: CancelToken) -> list[str]:
    names = _ask_git(top, cancel, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    return [str(top / name) for name in names]


def _ask_git(top: Path, cancel: CancelToken, *arguments: str) -> list[str]:
    """Ask git for paths. It gives none where it is missing or refuses the repository."""
    from workbench.core.git import Git

    git = Git.enclosing(top, cancel)
    return os.fsdecode(git.attempt(*arguments).stdout).split("\0")[:-1] if git else []
