"""The hook configs: their faults, their trust, and whether their programs are installed."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from workbench.checking.approval import ConfigFile, inspect_file, review_trust
from workbench.checking.hooks.lookup import global_config_path, untrusted
from workbench.commands.reading import simple_commands
from workbench.core import process, trust
from workbench.core.config_files import PROJECT_CONFIG
from workbench.core.diagnostics import Diagnostic
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.install.doctor import CHECK_TIMEOUT_SECONDS

_PLAIN_PROGRAM = re.compile(r"\w[\w.+-]*")
_PRINT_MISSING = 'for name; do command -v "$name" >/dev/null || echo "$name"; done'


def hooks(context: Context) -> Iterator[str | Diagnostic]:
    review = review_trust(context).data
    files = review.files if review else []
    for file in files:
        yield f"{file.path}: {file.state}, {count(len(file.commands), 'command')}"
        yield from file.faults
        path = Path(file.path)
        if file.state in ("changed", "removed"):
            yield trust.Version(path, None, trusted=True).change_notice()
        elif file.state == "untrusted" and path.name != PROJECT_CONFIG:
            yield untrusted(path, context.roots.project)
        yield from _missing_programs(context, file)
    if os.path.lexists(global_config_path()):
        own = inspect_file(global_config_path(), None)
        yield f"{own.path}: yours, {count(len(own.commands), 'command')}"
        yield from own.faults
    elif not any(file.commands or file.faults for file in files):
        yield "no hook commands; `workbench setup` writes a starter config"


def _missing_programs(context: Context, file: ConfigFile) -> Iterator[Diagnostic]:
    """Look up the first word of each command. The shell knows its own builtins."""
    firsts = (first for each in file.commands for first in simple_commands(each.command)[:1])
    starts = {word for first in firsts for word in first.words[:1]}
    if not (names := sorted(filter(_PLAIN_PROGRAM.fullmatch, starts))):
        return
    argv = ["/bin/sh", "-c", _PRINT_MISSING, "sh", *names]
    missing = process.run(
        argv, cwd=os.sep, timeout=CHECK_TIMEOUT_SECONDS, cancel=context.cancel
    ).stdout
    project = Path(file.path).parents[1]
    for name in missing.decode().split():
        folders = ("node_modules/.bin", ".venv/bin")
        local = (f"{depth}{each}/{name}" for depth in ("", "*/", "*/*/") for each in folders)
        if not any(any(project.glob(pattern)) for pattern in local):
            message = f"{file.path} runs {shlex.quote(name)}, which is not on PATH. Install it."
            yield Diagnostic("TOOL_UNAVAILABLE", "warning", message, file.path)
