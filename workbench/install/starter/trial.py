"""Trying each check on the untouched tree, which stays as it was."""

import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from workbench.checking.hooks.jobs import HookJob
from workbench.checking.hooks.lookup import PROJECT_HOOKS
from workbench.checking.hooks.running import run_jobs
from workbench.core.folders import data_folder, make_private
from workbench.core.text import some
from workbench.core.tool import Context
from workbench.install.starter.checks import Check, suffixes_of
from workbench.proof.source_tree import SourceTree

_NOT_FOUND = 127


class TreeGuard:
    """A copy of the project's files, from which those that a command changes are put back."""

    def __init__(self, tree: SourceTree) -> None:
        self.tree, self._copies = tree.again(), TemporaryDirectory(prefix="workbench-")
        for name in self.tree.files:
            with suppress(OSError):
                _copy(tree.root / name, Path(self._copies.name, name))

    def close(self) -> None:
        self._copies.cleanup()

    def put_back(self, *, new_files_too: bool) -> str | None:
        """Restore and name what changed. Nothing is deleted: the user may have just saved it."""
        now, root, copies = self.tree.again(), self.tree.root, Path(self._copies.name)
        new = now.files.keys() - self.tree.files.keys() if new_files_too else set()
        suspects = (name for name in self.tree.files if self.tree.has_moved_on(name))
        copied = [name for name in suspects if (copies / name).exists()]
        _, edited, lost = filecmp.cmpfiles(root, copies, copied, shallow=False)
        changed = [*edited, *lost]
        if not (changed or new):
            return None
        kept = Path(mkdtemp(dir=make_private(make_private(data_folder()) / "set-aside")))
        for name in (*changed, *new):
            if os.path.isfile(root / name):
                _copy(root / name, kept / name)
            if name in new:
                (root / name).unlink()
            else:
                _copy(copies / name, root / name)
        return f"changed {some(sorted([*changed, *new]))}. That was put back, and is kept in {kept}"


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def objections(context: Context, guard: TreeGuard, check: Check) -> Iterator[str]:
    """Why a check cannot be part of the gate."""
    tree = guard.tree
    suffixes = tuple(suffix for glob in check.globs for suffix in suffixes_of(glob))
    files = [Path(path) for path in tree.own_files(check.folder) if path.endswith(suffixes)]
    job = HookJob("onStop", check.folder, (check.command,), tree.root / PROJECT_HOOKS, tree.root)
    try:
        failed = next(
            (run for run in run_jobs(context, {job: files}) if run.status != "passed"), None
        )
    finally:
        changes = guard.put_back(new_files_too=True)
    if changes:
        yield f"It {changes}."
    elif failed:
        cause = "It takes too long" if failed.status == "timeout" else "It fails already"
        cause = "It cannot start" if failed.exit_code == _NOT_FOUND else cause
        lines = [line for line in failed.output.splitlines() if line.strip()]
        shown = "".join(f"\n    {each[:200]}" for each in lines[-5:])
        yield f"{cause}:{shown}" if shown else f"{cause}."
