"""Diagnostics, and the one exception that stands for an expected failure."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Literal, Self

import msgspec

Severity = Literal["error", "warning", "info"]


class Fault(StrEnum):
    """Why a request could not be carried out, as opposed to a bad verdict."""

    INVALID_REQUEST = "INVALID_REQUEST"
    UNKNOWN_TOOL = "UNKNOWN_TOOL"
    INVALID_ARGUMENT = "INVALID_ARGUMENT"
    INVALID_CONFIG = "INVALID_CONFIG"
    PATH_NOT_FOUND = "PATH_NOT_FOUND"
    PATH_OUTSIDE_ROOTS = "PATH_OUTSIDE_ROOTS"
    NOT_INDEXED = "NOT_INDEXED"
    TOOL_UNAVAILABLE = "TOOL_UNAVAILABLE"
    STATE_UNAVAILABLE = "STATE_UNAVAILABLE"
    UNTRUSTED = "UNTRUSTED"
    TIMEOUT = "TIMEOUT"
    CANCELLED = "CANCELLED"
    INTERNAL_ERROR = "INTERNAL_ERROR"


class Diagnostic(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    code: str
    severity: Severity
    message: str
    path: str | None = None
    line: int | None = None
    column: int | None = None
    plain: str | None = None
    """The message for a person, who presses keys, where `message` names a tool or an argument."""

    @property
    def for_a_person(self) -> str:
        return self.plain or self.message

    def advising(self, advice: str | None) -> Self:
        """Add a sentence that only a caller of the tools can act on."""
        if advice is None:
            return self
        message = f"{self.message} {advice}"
        return msgspec.structs.replace(self, message=message, plain=self.for_a_person)

    @property
    def is_fault(self) -> bool:
        return self.severity == "error" and self.code in Fault.__members__


class ToolError(Exception):
    """An expected failure. Its message names the cause and the remedy."""

    def __init__(
        self,
        code: str,
        message: str,
        *,
        path: str | None = None,
        line: int | None = None,
        suggestions: Sequence[str] = (),
        advice: str | None = None,
    ) -> None:
        self.diagnostic = Diagnostic(str(code), "error", message, path, line).advising(advice)
        super().__init__(self.diagnostic.message)
        self.suggestions = list(suggestions)


def nearest(word: str, choices: Iterable[str], count: int = 1) -> list[str]:
    """The choices that `word` is most likely a misspelling of."""
    from difflib import get_close_matches

    return get_close_matches(word[:200], list(choices), n=count)


def unknown_name(kind: str, word: str, choices: Sequence[str]) -> str:
    """A sentence such as "Unknown argument 'nme'. Did you mean 'name'?"."""
    close = nearest(word, choices)
    remedy = f"Did you mean {close[0]!r}?" if close else f"Known: {', '.join(choices) or 'none'}."
    return f"Unknown {kind} {word[:200]!r}. {remedy}"
