"""The diagnostic codes that all runners share, and the diagnostic that carries their details."""

import re
from collections.abc import Iterable
from enum import StrEnum

from workbench.core.diagnostics import Diagnostic, Severity
from workbench.core.masking import masked
from workbench.files.digests import combined

GRAVITY: dict[Severity, int] = {"error": 0, "warning": 1, "info": 2}
_ACCIDENTAL = re.compile(
    r"0x[0-9a-f]+|\b[0-9a-f-]{16,}\b"  # addresses and ids
    r"|(?<![\w.])(/private)?/(tmp|var/folders)/[^\s'\":]+"
    r"|(?<=[a-z]):\d+(:\d+)?|\bline \d+|\b(goroutine|pid|thread \S+) \(?\d+"
    r"|\b\d+(\.\d+)? ?[mµn]?s\b|\d{4}[-/]\d\d[-/]\d\d[T ][\d:.]+"  # times
    r"|\n \+ +(where|and) .*"  # the names in pytest's explanation, which a refactoring changes
)
_CUT = re.compile(r"\n… \(cut; mark \w{12}\)")


class ProofCode(StrEnum):
    ZERO_TESTS_RUN = "ZERO_TESTS_RUN"
    TESTS_NOT_RUN = "TESTS_NOT_RUN"
    TESTS_FAILED = "TESTS_FAILED"
    INCOMPLETE_TEST_OUTPUT = "INCOMPLETE_TEST_OUTPUT"
    COMPILE_FAILED = "COMPILE_FAILED"
    CODE_NOT_COMPILED = "CODE_NOT_COMPILED"
    NO_EVIDENCE = "NO_EVIDENCE"
    EVIDENCE_STALE = "EVIDENCE_STALE"
    PREVIEW_ONLY = "PREVIEW_ONLY"
    RUNNER_FAILED = "RUNNER_FAILED"
    INSTALLED_COPY_TESTED = "INSTALLED_COPY_TESTED"
    OUTDATED_BUILD_TESTED = "OUTDATED_BUILD_TESTED"
    SNAPSHOT_WRITTEN = "SNAPSHOT_WRITTEN"
    PROJECT_NOT_RUN = "PROJECT_NOT_RUN"
    TESTS_NOT_OBSERVED = "TESTS_NOT_OBSERVED"
    SUITE_SHRANK = "SUITE_SHRANK"
    RUN_WIDENED = "RUN_WIDENED"
    OLDER_FAILURE = "OLDER_FAILURE"
    FLAKY_TEST = "FLAKY_TEST"


class Finding(Diagnostic, frozen=True, omit_defaults=True):
    """A diagnostic with a test's details. Its message holds them too, for readers of text."""

    package: str | None = None
    test: str | None = None
    rerun: str | None = None
    error_code: str | None = None
    """The compiler's, such as E0308, or the name of a lint."""
    suggestion: str | None = None
    files: tuple[str, ...] = ()
    cause: str | None = None
    """A failed test's own message."""
    output: str | None = None
    """The end of what a failed test printed."""


PREVIEW = Finding(
    ProofCode.PREVIEW_ONLY,
    "error",
    "Nothing was executed, so this is not evidence. Pass execute: true to run it.",
)


def fault_key(diagnostic: Diagnostic) -> str:
    """Name an error alike from run to run, and in a record, where its secrets are masked."""
    # The lines below the first quote a runner's output.
    first_line = diagnostic.message.partition("\n")[0]
    return f"{diagnostic.code} {diagnostic.path} {masked(first_line)}"


def failure_mark(message: str) -> str:
    """The same for two failures that differ only in what changes from run to run."""
    cut = _CUT.search(message)  # Its mark stands for the whole text.
    return combined([_ACCIDENTAL.sub("", masked(message[cut.start() if cut else 0 :]))])[:12]


def has_error(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(each.severity == "error" for each in diagnostics)
