"""Committing the files that the person has reviewed."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from workbench.checking.wording import MAX_REPORT_CHARACTERS, shorten
from workbench.core import process
from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.git import Git
from workbench.core.response import Response
from workbench.core.roots import git_work_tree
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.service.workbench import Call, Workbench

TIMEOUT_SECONDS = 3600
_PATHS_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def commit(
    workbench: Workbench, paths: Sequence[str | Path], message: str, call: Call
) -> Response[str]:
    """Commit only these files, and give the commit. Whatever else is staged stays staged."""
    return workbench.perform(partial(_commit, paths=paths, message=message), call)


def _commit(context: Context, paths: Sequence[str | Path], message: str) -> Response[str]:
    files = {context.roots.cwd / path for path in paths}
    tops = {git_work_tree(file.parent) for file in files}
    if len(tops) != 1 or not (top := tops.pop()):
        raise ToolError(Fault.INVALID_ARGUMENT, "A commit takes files of one git repository.")
    git = Git(top, context.cancel)
    status = git.output("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    rows = [row for row in status.split(b"\0") if row and git.path(row[3:]) in files]
    if not rows:
        raise ToolError(Fault.INVALID_ARGUMENT, "These files are as the last commit has them.")
    names, new = {row[3:] for row in rows}, [row[3:] for row in rows if row.startswith(b"??")]
    if new:
        git.output("add", "--intent-to-add", *_PATHS_FROM_STDIN, stdin=b"\0".join(new))
    try:
        # Not through `Git`, which would switch off the person's hooks and filters.
        done = process.run(
            ["git", "commit", "--only", f"--message={message}", *_PATHS_FROM_STDIN],
            cwd=top,
            stdin=b"\0".join(b":(literal)" + name for name in names),
            timeout=TIMEOUT_SECONDS,
            cancel=context.cancel,
            merge_stderr=True,
        )
        if done.exit_code:
            said = shorten(os.fsdecode(done.stdout).strip(), MAX_REPORT_CHARACTERS)
            raise ToolError(Fault.INVALID_ARGUMENT, f"git made no commit. {said}")
    except BaseException:
        if new:
            unstage = ("update-index", "--force-remove", "-z", "--stdin")
            Git(top, CancelToken()).attempt(*unstage, stdin=b"\0".join([*new, b""]))
        raise
    made = git.commit() or ""
    return Response(made, f"Committed {count(len(names), 'file')} as {made[:7]}")
