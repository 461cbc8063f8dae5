"""The one response shape, and the one place that derives a verdict from diagnostics."""

from typing import Generic, TypeVar

import msgspec

from workbench.core.diagnostics import Diagnostic, ToolError

R = TypeVar("R")


class Record(msgspec.Struct, rename="camel"):
    """Base of everything that goes on the wire: snake_case here, camelCase there."""


class Response(msgspec.Struct, Generic[R]):
    """What a handler returns and a front end shows. `data` is None after a refusal."""

    data: R | None
    summary: str
    diagnostics: list[Diagnostic] = []
    suggestions: list[str] = []
    commands: list[str] = []
    """The programs that ran, or would run, as a shell would take them."""
    truncated: bool = False
    found_nothing: bool = False
    """A search with no match is ok, yet exits 1 on the command line."""
    violated_rules: bool = False
    """A scan is a search and so is ok, yet exits 1 when it finds an error."""
    full_output: str | None = None
    duration_ms: int = 0
    params: object = None
    """What was asked, since that decides how much the text for a model folds."""

    @property
    def ok(self) -> bool:
        return all(diagnostic.severity != "error" for diagnostic in self.diagnostics)

    @property
    def attention(self) -> bool:
        return any(diagnostic.severity != "info" for diagnostic in self.diagnostics)

    @property
    def exit_code(self) -> int:
        if any(diagnostic.is_fault for diagnostic in self.diagnostics):
            return 2
        return 0 if self.ok and not (self.found_nothing or self.violated_rules) else 1

    @classmethod
    def refusal(cls, error: ToolError) -> "Response[R]":
        return cls(None, error.diagnostic.message, [error.diagnostic], error.suggestions)
