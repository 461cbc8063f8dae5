"""Finding the ast-grep binary, and running it within one request's time."""

import os
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.core import process
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.text import is_utf8
from workbench.core.tool import Context

NAME = "ast-grep"  # never `sg`, which is also the Unix command that changes one's group
MISSING = (
    "The ast-grep program is missing. Reinstall workbench, or run: "
    f"{sys.executable} -m pip install --force-reinstall 'ast-grep-cli>=0.51.3,<0.52'"
)
MAX_STDERR_BYTES = 64 * 1024
TRACE_BYTES_PER_FILE = 150
MAX_DUMP_BYTES = 4 * 1024 * 1024
MAX_MATCH_BYTES = 128 * 1024 * 1024


class OutOfTimeError(Exception):
    pass


def find_binary() -> str | None:
    """The copy installed with workbench: pipx, uv and `pip --user` may leave it off PATH."""
    candidates = (os.path.join(folder, NAME) for folder in _script_folders())
    return next((c for c in candidates if os.access(c, os.X_OK) and os.path.isfile(c)), None)


def _script_folders() -> Iterator[str]:
    system = sysconfig.get_path("scripts")
    if sys.prefix != sys.base_prefix:
        yield system
    # The installer's record also covers --user, --prefix and a package from the base environment.
    from importlib.metadata import PackageNotFoundError, files

    try:
        recorded = files("ast-grep-cli") or ()
    except PackageNotFoundError:
        recorded = ()
    yield from (os.path.dirname(str(file.locate())) for file in recorded if file.name == NAME)
    yield system
    yield sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))


class AstGrep:
    def __init__(self, context: Context, config: Path | None, seconds: float) -> None:
        binary = find_binary()
        if binary is None:
            raise ToolError(Fault.TOOL_UNAVAILABLE, MISSING)
        self.cwd = context.roots.cwd
        self._binary = binary
        self._cancel = context.cancel
        self._deadline = time.monotonic() + seconds
        # Left to itself, ast-grep would look for a config above the roots too.
        self._project = [f"--config={config or os.devnull}", "--custom-languages=ignore"]

    def check(self) -> None:
        self._cancel.check()
        if time.monotonic() > self._deadline:
            raise OutOfTimeError

    def call(
        self,
        arguments: Sequence[str],
        paths: Sequence[str] = (),
        *,
        on_lines: process.LineHandler | None = None,
        merge_stderr: bool = False,
    ) -> process.Finished:
        """Run ast-grep. With no paths, it checks its arguments and searches nothing."""
        self.check()
        command, *flags = arguments
        argv = [self._binary, command, *self._project, "--color=never", *flags]
        # Alone, a dash would mean standard input.
        argv += ["--", *("./-" if path == "-" else path for path in paths or [os.devnull])]
        if garbled := next((argument for argument in argv if not is_utf8(argument)), None):
            message = f"ast-grep takes only UTF-8, and {garbled[:200]!r} is not. Change it."
            raise ToolError(Fault.INVALID_ARGUMENT, message)
        # Room for all of stderr and no more, since stdout is copied through as much again.
        trace = sum(2 * len(os.fsencode(path)) + TRACE_BYTES_PER_FILE for path in paths)
        finished = process.run(
            argv,
            cwd=self.cwd,
            timeout=self._deadline - time.monotonic(),
            cancel=self._cancel,
            on_lines=on_lines,
            merge_stderr=merge_stderr,
            capture_limit=MAX_STDERR_BYTES + trace if paths else MAX_DUMP_BYTES,
            line_limit=MAX_MATCH_BYTES,
        )
        if finished.timed_out:
            raise OutOfTimeError
        return finished


def failed(finished: process.Finished) -> bool:
    """Whether ast-grep failed. Exit 1 is no match, or a match of an `error` rule."""
    return finished.exit_code not in (0, 1)


def complaint(output: bytes) -> str:
    """ast-grep's error and its causes, without the advice to visit its playground."""
    text = output.decode(errors="replace")
    _, found, error = text.partition("Error: ")
    headline, _, causes = (error if found else text).partition("✖ Caused by")
    if found:
        headline = headline.partition("\n")[0]
    parts = (part.strip().rstrip(".") for part in (headline, *causes.split("╰▻")))
    return ": ".join(filter(None, parts))[:2000]
