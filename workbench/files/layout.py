"""Walking a root, and recording what would have to change for the walk to come out differently."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from workbench.core.cancel import CancelToken
from workbench.core.text import printable
from workbench.files.manifests import is_manifest
from workbench.files.stamps import ABSENT, lasting_signature
from workbench.files.walk import IGNORE_FILES, walk

_GIT_EXCLUDE = ".git/info/exclude"


class TreeLayout(msgspec.Struct):
    """While these signatures hold, a walk would list the same files."""

    folders: dict[str, int] = {}
    ignore_files: dict[str, int] = {}
    outer_rules: dict[str, int] = {}
    """Files that bear on what is ignored, in places that are not watched."""
    manifests: set[str] = set()
    unreadable: dict[str, str] = {}


def scan_tree(
    root: str, is_wanted: Callable[[str], object], cancel: CancelToken
) -> tuple[TreeLayout, dict[str, os.stat_result]]:
    """The layout, and the files that are wanted."""
    started = time.time_ns()
    listing = walk(Path(root), cancel=cancel)

    def signature(path: str) -> int:
        try:
            return lasting_signature(os.stat(path), started)
        except OSError:
            return ABSENT

    layout = TreeLayout(
        folders={path: lasting_signature(s, started) for path, s in listing.folders.items()},
        outer_rules={path: signature(path) for path in _outer_rules(Path(root))},
        manifests=set(filter(is_manifest, listing.files)),
        unreadable={
            printable(path): reason
            for path, reason in listing.unreadable.items()
            if is_wanted(path) or os.path.isdir(path) or not os.path.lexists(path)
        },
    )
    for folder in listing.folders:
        for name in IGNORE_FILES:
            if os.access(path := f"{folder}/{name}", os.F_OK):
                rules = layout.outer_rules if os.path.islink(path) else layout.ignore_files
                rules[path] = signature(path)
        if os.access(f"{folder}/.git", os.F_OK):
            path = _git_exclude_file(Path(folder))
            layout.outer_rules[path] = signature(path)
    return layout, {path: status for path, status in listing.files.items() if is_wanted(path)}


def _outer_rules(root: Path) -> Iterator[str]:
    for folder in root.parents:
        yield from (str(folder / name) for name in IGNORE_FILES)
        yield _git_exclude_file(folder)
    user_git = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "git"
    yield str(user_git / "ignore")
    for config in (Path.home() / ".gitconfig", user_git / "config"):
        yield str(config)
        with suppress(OSError):
            named = re.findall(rb'(?im)^\s*excludesfile\s*=\s*"?([^"\r\n]+)', config.read_bytes())
            yield from (os.path.expanduser(os.fsdecode(name.strip())) for name in named)


def _git_exclude_file(folder: Path) -> str:
    """A linked work tree shares the file of its main repository."""
    with suppress(OSError):
        if (folder / ".git").is_file():
            own = folder / os.fsdecode((folder / ".git").read_bytes()).partition(":")[2].strip()
            shared = own.parent.parent if own.parent.name == "worktrees" else own
            return printable(str(shared / "info/exclude"))
    return str(folder / _GIT_EXCLUDE)
