"""Python's own parser judges first, and the grammar only what may be newer than that parser."""

import re
import warnings
from contextlib import suppress

from workbench.languages.syntax_rules import Mistake, SyntaxRules

# What releases after 3.11 added, which the interpreter that runs us may not know.
_NEWER_PYTHON = re.compile(
    rb"""\btype\s+\w+\s*[\[=]|\b(?:def|class)\s+\w+\s*\[|\bexcept\b.*,|\blazy\s+(?:import|from)\b"""
    rb"""|\b(?:[fFtT][rR]?|[rR][fFtT])["']"""
)


class PythonSyntax(SyntaxRules):
    def settled(self, before: bytes | None, after: bytes) -> list[Mistake] | None:
        error = _python_error(after)
        if error is None:
            return []
        if _may_be_newer_python(after, error) or (before and _python_error(before)):
            return None
        return [Mistake(error.msg, error.lineno or 1, max(1, error.offset or 1))]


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
