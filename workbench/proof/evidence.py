"""Where each member stands: which recorded runs still speak for it, and what they add up to."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from workbench.runners.cargo.evidence.content import Snapshot
from workbench.runners.cargo.evidence.record import Proof, Run, test_key
from workbench.runners.cargo.results import NotRun
from workbench.runners.cargo.workspace.layout import Layout


class Aged(NamedTuple):
    """A recorded run, held against the files as they are now."""

    run: Run
    edited: set[str]
    voided: set[str]
    """The members for which it no longer speaks."""
    other_compiler: bool


def age(run: Run, now: Snapshot, compiler: str, excused: Collection[str] = ()) -> Aged:
    record = run.record
    layout = Layout(record.crates)
    differing = record.files.items() - now.hashes.items()
    edited = {path for path, digest in differing if now.digest(path) != digest}
    edited.update(path for path in now.files.keys() - record.files.keys() if layout.matters(path))
    edited = edited.difference(excused).union(record.edited_during)
    other_compiler = record.compiler != compiler
    voided = layout.members if other_compiler else layout.affected(edited)
    return Aged(run, edited, voided, other_compiler)


class Standing:
    def __init__(self, member: str, history: list[Aged]) -> None:
        """`history` has the newest run first."""
        about = [aged for aged in history if member in aged.run.record.proofs]
        self.current = [aged.run for aged in about if member not in aged.voided]
        self.passed: set[str] = set()
        self.failures: list[tuple[Run, str]] = []
        self._proofs: list[Proof] = [run.record.proofs[member] for run in self.current]
        later: list[tuple[list[str], Proof]] = []
        for run, proof in zip(self.current, self._proofs, strict=True):
            variant = run.record.variant
            # A pass that left out the test that failed does not answer for it.
            alike = (p for v, p in later if v == variant and set(p.reach).issuperset(proof.reach))
            mended = {check for each in alike for check in each.passed}
            self.failures += [(run, check) for check in proof.failed if check not in mended]
            later.append((variant, proof))
            self.passed.update(proof.passed)
        voided = ((aged, aged.run.record.proofs[member]) for aged in about if member in aged.voided)
        self.outdated = next((aged for aged, p in voided if "test" in p.passed + p.failed), None)
        self.stale = self.outdated is not None and not ("test" in self.passed or self.failures)

    def missing(self, gates: list[str]) -> list[str]:
        return [check for check in ("test", "doc", *gates) if check not in self.passed]

    def reached(self) -> Callable[[str], bool]:
        """Whether a current run reached the test with a given key."""
        missed = [
            {test_key(gap.path, gap.line) for gap in proof.gaps}.union(proof.left_out)
            for proof in self._proofs
            if proof.gaps is not None
        ]
        ran = {key for proof in self._proofs for key in proof.ran}
        return lambda key: key in ran or any(key not in keys for keys in missed)

    def gaps(self) -> list[NotRun]:
        newest = next((proof.gaps for proof in self._proofs if proof.gaps is not None), [])
        reached = self.reached()
        return [gap for gap in newest if not reached(test_key(gap.path, gap.line))]
