"""The syntax errors that an edit introduced. Valid code must never draw a warning."""

from pathlib import Path

from workbench.core import process
from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.tool import Context
from workbench.languages.table import language_of

MAX_CHECKED_BYTES = 512 * 1024
MAX_ERRORS = 5
CHECKER_SECONDS = 3


def can_check(path: Path, content: bytes) -> bool:
    is_small_text = len(content) <= MAX_CHECKED_BYTES and b"\0" not in content
    return is_small_text and language_of(str(path)) is not None


def introduced_errors(
    context: Context, path: Path, before: bytes | None, after: bytes | None
) -> list[Diagnostic]:
    """The syntax errors that an edit brought in. With no `before`, every error counts."""
    language = language_of(str(path))
    if not (language and after and after != before):
        return []
    if not can_check(path, after):
        return []
    rules = language.syntax_rules()
    if (settled := rules.settled(before, after)) is not None:
        return [_warning(path, *mistake) for mistake in settled]
    from workbench.languages.grammar_errors import new_errors

    errors = new_errors(language, before, after)[:MAX_ERRORS]
    if errors and any(_accepts(context, each, after) for each in language.syntax_checkers):
        return []
    return [_warning(path, error.message, error.line, error.column) for error in errors]


def _warning(path: Path, message: str, line: int, column: int) -> Diagnostic:
    return Diagnostic("SYNTAX_ERROR", "warning", message, str(path), line, column)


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
