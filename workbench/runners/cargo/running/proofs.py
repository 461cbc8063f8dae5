"""What a job's results prove of each member."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.proof.census import GapReason, NotRun
from workbench.proof.evidence import Proof, place_key
from workbench.runners.cargo.results import CargoCheck


class CheckResult(NamedTuple):
    """A check of the whole selection."""

    check: CargoCheck
    blamed: frozenset[str | None]
    """The packages of its errors, and None for an error that names none."""


class SuiteResult(NamedTuple):
    """One test binary, or a library's doctests."""

    member: str
    check: CargoCheck
    failed: bool
    extras: frozenset[str]


class ScopeResult(NamedTuple):
    """How much of one member the tests reached."""

    member: str
    covered: tuple[CargoCheck, ...]
    has_default_features: bool
    gaps: tuple[NotRun, ...] | None
    """None unless every binary ran whole."""
    ran: tuple[tuple[str, int], ...]


StepResult = CheckResult | SuiteResult | ScopeResult

_WITHOUT_DEFAULTS = {
    CargoCheck.TESTS: CargoCheck.TESTS_WITHOUT_DEFAULTS,
    CargoCheck.DOCTESTS: CargoCheck.DOCTESTS_WITHOUT_DEFAULTS,
}


def proofs_of(members: Sequence[str], results: Sequence[StepResult]) -> dict[str, Proof]:
    checks = [each for each in results if isinstance(each, CheckResult)]
    suites: dict[str, list[SuiteResult]] = {member: [] for member in members}
    for each in results:
        if isinstance(each, SuiteResult):
            suites.setdefault(each.member, []).append(each)
    scopes = {each.member: each for each in results if isinstance(each, ScopeResult)}
    proofs = {}
    for member, own in suites.items():
        passed = [each.check for each in checks if not each.blamed]
        # A failed check says nothing of the members that it spares.
        failed = [c.check for c in checks if member in c.blamed or c.blamed.difference(members)]
        failed += [suite.check for suite in own if suite.failed]
        scope = scopes.get(member) or ScopeResult(member, (), True, None, ())
        for check in scope.covered:
            if check not in failed:
                passed.append(check if scope.has_default_features else _WITHOUT_DEFAULTS[check])
        gaps = scope.gaps
        proofs[member] = Proof(
            passed=_names(passed),
            failed=_names(failed),
            gaps=None if gaps is None else [gap for gap in gaps if gap.severity != "info"],
            left_out=[
                place_key(g.path, g.line) for g in gaps or () if g.reason == GapReason.PLATFORM
            ],
            ran=[place_key(*place) for place in scope.ran] if gaps is None else [],
            extras=sorted({flag for suite in own for flag in suite.extras}),
        )
    return proofs


def _names(checks: Iterable[CargoCheck]) -> list[str]:
    return [check.value for check in dict.fromkeys(checks)]
