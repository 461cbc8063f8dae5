"""The diagnostic codes that only cargo has, and how many findings are shown."""

from collections.abc import Iterable
from enum import StrEnum

from workbench.proof.findings import Finding

MAX_SHOWN = {"error": 50, "info": 10}


class Code(StrEnum):
    DEFAULT_MEMBERS_ONLY = "DEFAULT_MEMBERS_ONLY"
    SCOPE_INCOMPLETE = "SCOPE_INCOMPLETE"
    DOCTESTS_SKIPPED = "DOCTESTS_SKIPPED"
    NEXTEST_MISSING = "NEXTEST_MISSING"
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
    CONFIRMATION_REQUIRED = "CONFIRMATION_REQUIRED"


def limited(findings: Iterable[Finding]) -> list[Finding]:
    """Keep the first few findings of each kind, errors first, and say how many more there are."""
    found, kept = list(findings), []
    for severity, limit in MAX_SHOWN.items():
        alike = [finding for finding in found if finding.severity == severity]
        kept += alike[:limit]
        if rest := alike[limit:]:
            message = f"{len(rest):,} more like these are not shown."
            kept.append(Finding(rest[0].code, rest[0].severity, message, package=rest[0].package))
    return kept
