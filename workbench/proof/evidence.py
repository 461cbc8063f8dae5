"""Which recorded runs still speak for a unit, and what they add up to.

A unit is the part of a project that is proven as one, such as a crate. A check is one thing that
a run shows of it: that its tests pass, or that a linter has no objection.
"""

from collections.abc import Callable, Mapping, Sequence, Set
from typing import NamedTuple

import msgspec

from workbench.proof.census import NotRun
from workbench.proof.findings import Finding

TESTS = "test"
"""The check that every unit needs."""
FORMAT = "fmt"
"""The check that a formatter's rewrite can mend."""


class Proof(msgspec.Struct, frozen=True, rename="camel"):
    """What one run showed of one unit. The journal stores these: remove no field."""

    passed: list[str] = []
    """The checks that ran whole and passed."""
    failed: list[str] = []
    gaps: list[NotRun] | None = None
    """The tests that a whole run missed, those that are only info aside."""
    left_out: list[str] = []
    """The tests that a whole run took for another platform's or build's."""
    ran: list[str] = []
    """The tests that a narrowed run took in, as `place_key` names them."""
    extras: list[str] = msgspec.field(default_factory=list, name="reach")
    """The flags, or the project's command, by which it took in more than a plain run does."""


class AgedRun(NamedTuple):
    """A recorded run, held against the files as they are now."""

    id: int
    proofs: Mapping[str, Proof]
    variant: list[str]
    """The flags that chose what was built."""
    diagnostics: Sequence[Finding]
    edited: Set[str]
    """The files that changed during the run or since."""
    edited_during: Set[str]
    voided: Set[str]
    """The units for which it no longer speaks."""


def place_key(path: str, line: int) -> str:
    return f"{path}:{line}"


class UnitStatus:
    def __init__(self, unit: str, history: Sequence[AgedRun]) -> None:
        """Add up what the runs, newest first, show of one unit."""
        about = [run for run in history if unit in run.proofs]
        self.current = [run for run in about if unit not in run.voided]
        self._proofs = [run.proofs[unit] for run in self.current]
        self.passed = {check for proof in self._proofs for check in proof.passed}
        self.failures = [
            (run, check)
            for position, run in enumerate(self.current)
            for check in run.proofs[unit].failed
            if not any(_mends(later, run, unit, check) for later in self.current[:position])
        ]
        tested = (
            run for run in about if TESTS in run.proofs[unit].passed + run.proofs[unit].failed
        )
        self.outdated = next((run for run in tested if unit in run.voided), None)
        self.stale = self.outdated is not None and not (TESTS in self.passed or self.failures)

    def missing(self, checks: Sequence[str]) -> list[str]:
        return [check for check in checks if check not in self.passed]

    def has_run(self) -> Callable[[NotRun], bool]:
        """Whether a current run took in a test."""
        missed = [
            {place_key(gap.path, gap.line) for gap in proof.gaps}.union(proof.left_out)
            for proof in self._proofs
            if proof.gaps is not None
        ]
        ran = {key for proof in self._proofs for key in proof.ran}

        def was_run(test: NotRun) -> bool:
            key = place_key(test.path, test.line)
            return key in ran or any(key not in keys for keys in missed)

        return was_run

    def gaps(self) -> list[NotRun]:
        newest = next((proof.gaps for proof in self._proofs if proof.gaps is not None), [])
        has_run = self.has_run()
        return [gap for gap in newest if not has_run(gap)]


def _mends(later: AgedRun, failed: AgedRun, unit: str, check: str) -> bool:
    """Whether a pass answers for a failure: it must be the same build, and take in as much."""
    proof = later.proofs[unit]
    return (
        check in proof.passed
        and later.variant == failed.variant
        and set(proof.extras).issuperset(failed.proofs[unit].extras)
    )
