"""The cargo tools' diagnostic codes, and the diagnostic that carries their details."""

from collections.abc import Iterable
from enum import StrEnum

from workbench.core.diagnostics import Diagnostic, Severity

GRAVITY: dict[Severity, int] = {"error": 0, "warning": 1, "info": 2}


class Code(StrEnum):
    ZERO_TESTS_RUN = "ZERO_TESTS_RUN"
    DEFAULT_MEMBERS_ONLY = "DEFAULT_MEMBERS_ONLY"
    SCOPE_INCOMPLETE = "SCOPE_INCOMPLETE"
    DOCTESTS_SKIPPED = "DOCTESTS_SKIPPED"
    TESTS_NOT_RUN = "TESTS_NOT_RUN"
    TESTS_FAILED = "TESTS_FAILED"
    INCOMPLETE_TEST_OUTPUT = "INCOMPLETE_TEST_OUTPUT"
    COMPILE_FAILED = "COMPILE_FAILED"
    COMPILER_WARNING = "COMPILER_WARNING"
    FEATURE_COMPILATION_FAILED = "FEATURE_COMPILATION_FAILED"
    CARGO_FAILED = "CARGO_FAILED"
    STALE_BINARY_REBUILT = "STALE_BINARY_REBUILT"
    QUALITY_GATE_FAILED = "QUALITY_GATE_FAILED"
    QUALITY_GATE_UNAVAILABLE = "QUALITY_GATE_UNAVAILABLE"
    LOCKFILE_DRIFT = "LOCKFILE_DRIFT"
    LOCKFILE_MISSING = "LOCKFILE_MISSING"
    DEPENDENCIES_UNRESOLVED = "DEPENDENCIES_UNRESOLVED"
    DUPLICATE_DEPENDENCY_MAJOR = "DUPLICATE_DEPENDENCY_MAJOR"
    UNUSED_DEPENDENCY = "UNUSED_DEPENDENCY"
    MSRV_UNSATISFIED = "MSRV_UNSATISFIED"
    MANIFEST_INVALID = "MANIFEST_INVALID"
    WORKSPACE_MEMBER_MISSING = "WORKSPACE_MEMBER_MISSING"
    CRATE_OUTSIDE_WORKSPACE = "CRATE_OUTSIDE_WORKSPACE"
    TOOLCHAIN_NOT_INSTALLED = "TOOLCHAIN_NOT_INSTALLED"
    TOOLCHAIN_FILE_MISMATCH = "TOOLCHAIN_FILE_MISMATCH"
    TOOLCHAIN_FILE_INVALID = "TOOLCHAIN_FILE_INVALID"
    TOOLCHAIN_NOT_PROBED = "TOOLCHAIN_NOT_PROBED"
    NO_FAILURE_FOUND = "NO_FAILURE_FOUND"
    NO_TEST_CHANGE = "NO_TEST_CHANGE"
    NO_EVIDENCE = "NO_EVIDENCE"
    EVIDENCE_STALE = "EVIDENCE_STALE"
    PREVIEW_ONLY = "PREVIEW_ONLY"
    CONFIRMATION_REQUIRED = "CONFIRMATION_REQUIRED"


class Finding(Diagnostic, frozen=True, omit_defaults=True):
    """Its message holds these details too, for whoever reads only text."""

    package: str | None = None
    test: str | None = None
    rerun: str | None = None
    error_code: str | None = None
    """rustc's, such as E0308, or the name of a lint."""
    suggestion: str | None = None
    files: tuple[str, ...] = ()


def has_error(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(each.severity == "error" for each in diagnostics)


def some(names: Iterable[str], shown: int = 5) -> str:
    """A list for a sentence: "a, b and 12 more"."""
    listed = list(names)
    rest = f" and {len(listed) - shown:,} more" if len(listed) > shown else ""
    return ", ".join(listed[:shown]) + rest
