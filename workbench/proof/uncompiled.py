"""Changed code that no current build took in is not proven, unless no build here can."""

from collections.abc import Iterator, Sequence, Set

from workbench.proof.census import GapPolicy, acknowledge
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.records import HarnessRecord

_REMEDY = (
    "Run the tests with `features` (`workbench test --features NAME`), since runs add up, or ask "
    "the user to list it under tests.acknowledged_gaps."
)


def not_compiled(
    current: Sequence[HarnessRecord], changed: Set[str], policy: GapPolicy
) -> Iterator[Finding]:
    """Object to the changed files that none of the `current` passing runs compiled."""
    never = set(changed).intersection(*({gap.path for gap in each.uncompiled} for each in current))
    for gap in (gap for each in current[:1] for gap in each.uncompiled if gap.path in never):
        message = f"No build compiled this changed file: {gap.detail}."
        if gap.severity == "info":
            yield Finding(ProofCode.CODE_NOT_COMPILED, "warning", message, gap.path)
        elif acknowledge([gap], policy) == [gap]:
            yield Finding(ProofCode.CODE_NOT_COMPILED, "error", message, gap.path).advising(_REMEDY)
