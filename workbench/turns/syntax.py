"""The syntax errors that an edit introduced. Valid code must never draw a warning."""

import re
import warnings
from contextlib import suppress
from pathlib import Path

from workbench.core import process
from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.tool import Context
from workbench.languages.table import language_of

MOST_SOURCE_BYTES = 512 * 1024
MOST_ERRORS = 5
CHECKER_SECONDS = 3

# Each reads stdin and runs none of it.
_CHECKERS = {
    "rust": (["rustfmt", "--edition", "2024"], ["rustfmt", "--edition", "2021"]),
    "go": (["gofmt"],),
    "javascript": (["node", "--input-type=module", "--check"], ["node", "--check"]),
    "ruby": (["ruby", "-c"],),
    "php": (["php", "-n", "-l"],),
}
# What releases after 3.11 added, which the interpreter that runs us may not know.
_NEWER_PYTHON = re.compile(
    rb"""\btype\s+\w+\s*[\[=]|\b(?:def|class)\s+\w+\s*\[|\bexcept\b.*,|\blazy\s+(?:import|from)\b"""
    rb"""|\b(?:[fFtT][rR]?|[rR][fFtT])["']"""
)


def introduced_errors(
    context: Context, path: Path, before: bytes | None, after: bytes | None
) -> list[Diagnostic]:
    """With no `before`, every error counts."""
    language = language_of(str(path))
    if not (language and after and after != before):
        return []
    if len(after) > MOST_SOURCE_BYTES or b"\0" in after:
        return []
    if language.name == "javascript" and re.search(rb"@(?:no)?flow\b", after[:2000]):
        # Flow's types are no JavaScript.
        return []
    if language.name == "python":
        error = _python_error(after)
        if error is None:
            return []
        if not (_may_be_newer_python(after, error) or (before and _python_error(before))):
            return [_warning(path, error.msg, error.lineno or 1, max(1, error.offset or 1))]
    from workbench.turns.grammar_errors import new_errors

    errors = new_errors(language, before, after)[:MOST_ERRORS]
    if errors and any(_accepts(context, each, after) for each in _CHECKERS.get(language.name, ())):
        return []
    return [_warning(path, error.message, error.line, error.column) for error in errors]


def _warning(path: Path, message: str, line: int, column: int) -> Diagnostic:
    return Diagnostic("SYNTAX_ERROR", "warning", message, str(path), line, column)


def _python_error(source: bytes) -> SyntaxError | None:
    from _ast import PyCF_ONLY_AST

    text: str | bytes = source
    with suppress(UnicodeDecodeError):
        # Given bytes, Python would count columns in bytes.
        text = source.decode("utf-8-sig")
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "<edit>", "exec", PyCF_ONLY_AST, dont_inherit=True)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def _may_be_newer_python(source: bytes, error: SyntaxError) -> bool:
    if isinstance(error, IndentationError):
        return False
    if "f-string" in error.msg or "unpacking cannot be used in" in error.msg:
        return True
    first = error.lineno or 1
    lines = source.splitlines()[first - 1 : max(first, error.end_lineno or 1)]
    return bool(_NEWER_PYTHON.search(b"\n".join(lines)[:2000]))


def _accepts(context: Context, checker: list[str], source: bytes) -> bool:
    """Asked from `/`, so that no toolchain file or config of the project has a say."""
    try:
        finished = process.run(
            checker,
            cwd="/",
            env={"RUSTUP_AUTO_INSTALL": "0"},
            stdin=source,
            timeout=CHECKER_SECONDS,
            cancel=context.cancel,
            capture_limit=1024,
        )
    except ToolError:
        return False
    return finished.exit_code == 0
