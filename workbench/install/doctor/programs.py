"""The programs that tools run. Each is asked its version from /, never from the project."""

import os
import platform
import re
import sqlite3
import sys
from collections.abc import Iterator
from importlib.metadata import version

from workbench import __version__
from workbench.core import process
from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.roots import git_work_tree
from workbench.core.tool import Context
from workbench.install.doctor import CHECK_TIMEOUT_SECONDS
from workbench.runners.cargo.workspace.discovery import has_workspace
from workbench.runners.cargo.workspace.programs import Programs, cargo_missing
from workbench.search.structural.program import MISSING, find_binary
from workbench.service.registry import find_tool

OLDEST_RIPGREP = 13
_LIBRARIES = ("tree-sitter", "tree-sitter-language-pack", "textual", "mcp")


def installation(context: Context) -> Iterator[str]:
    yield f"{__version__} on Python {platform.python_version()} ({sys.executable})"
    libraries = (f"{name} {version(name)}" for name in _LIBRARIES)
    yield ", ".join([f"SQLite {sqlite3.sqlite_version}", *libraries])


def ast_grep(context: Context) -> Iterator[str]:
    if not (binary := find_binary()):
        raise _unavailable(MISSING)
    yield _version(binary)


def ripgrep(context: Context) -> Iterator[str | Diagnostic]:
    if not context.config.ripgrep.enabled:
        yield "switched off in the config"
        return
    if reason := find_tool("ripgrep").why_unavailable(context):
        raise _unavailable(reason)
    yield (found := _version(process.find_program("rg") or "rg"))
    if (major := re.match(r"ripgrep (\d+)", found)) and int(major[1]) < OLDEST_RIPGREP:
        raise _unavailable(f"{found} is too old. Install ripgrep {OLDEST_RIPGREP} or newer.")


def git(context: Context) -> Iterator[str]:
    if program := process.find_program("git"):
        yield _version(program)
    elif git_work_tree(context.roots.project):
        raise _unavailable("git is not on PATH, so changes cannot be compared. Install git.")
    else:
        yield "not on PATH, and this folder is no git work tree"


def cargo(context: Context) -> Iterator[str | Diagnostic]:
    missing, needed = cargo_missing(context), has_workspace(context)
    if missing and needed:
        raise _unavailable(missing)
    if missing:
        yield "not on PATH, and there is no cargo workspace here"
        return
    try:
        programs = Programs(context, context.roots.project, trusted=False)
        yield _first_line(programs.probe("cargo", "--version"), programs.choice.cargo or "cargo")
    except ToolError as error:
        if needed:
            raise
        yield f"unusable, but there is no cargo workspace here: {error}"


def _version(program: str) -> str:
    argv = [program, "--version"]
    finished = process.run(argv, cwd=os.sep, timeout=CHECK_TIMEOUT_SECONDS, cancel=CancelToken())
    return _first_line(finished, program)


def _first_line(finished: process.Finished, program: str) -> str:
    output = (finished.stdout or finished.stderr).decode(errors="replace")
    line = output.partition("\n")[0][:200]
    if finished.exit_code:
        problem = "no answer" if finished.timed_out else line or f"exit {finished.exit_code}"
        raise _unavailable(f"`{program} --version` failed ({problem}). Install it again.")
    return f"{line} ({program})"


def _unavailable(message: str) -> ToolError:
    return ToolError(Fault.TOOL_UNAVAILABLE, message)
