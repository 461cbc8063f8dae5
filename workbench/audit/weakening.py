"""Whether a test still claims what it did, here or in the tests that it was split into."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from workbench.audit.assertions import Claim, literals
from workbench.audit.pairing import TestVersion, are_namesakes
from workbench.core.text import count

MIN_SHARE_KEPT = 0.9

Words = tuple[str, ...]


class Weakening(NamedTuple):
    line: int
    what: str
    """Words that follow the test's name."""


class Gains:
    """All that the change added to any test: where the parts of a split or merged test turn up."""

    def __init__(self, pairs: Sequence[tuple[TestVersion | None, TestVersion]]) -> None:
        """Nothing is read until something proves to be lost."""
        self._pairs = pairs
        self._new = [new for old, new in pairs if old is None]

    @cached_property
    def _gained(self) -> list[Counter[Words]]:
        return [
            _live(new) - _live(old) + Counter(new.cases) - Counter(old.cases if old else ())
            for old, new in self._pairs
        ]

    @cached_property
    def _claims(self) -> set[Words]:
        return {words for gained in self._gained for words in gained}

    @cached_property
    def _hosts(self) -> list[tuple[TestVersion, Counter[str]]]:
        """The tests that gained a claim or a case, each with the values that it gained."""
        grown = (pair for pair, gained in zip(self._pairs, self._gained, strict=True) if gained)
        return [(new, _literals_of(new) - _literals_of(old)) for old, new in grown]

    def hold(self, words: Words) -> bool:
        return words in self._claims

    def split_from(self, test: TestVersion) -> int:
        """How many claims stand in the new tests that are named after one."""
        return sum(_live(new).total() for new in self._new if are_namesakes(test, new))

    def absorb(self, test: TestVersion) -> bool:
        """Whether a test that is gone lives on: claim by claim, or as a row of another's table."""
        claims, values = _live(test), set(literals(test.body))
        if claims and all(map(self.hold, claims)):
            return values <= {value for host, _ in self._hosts for value in host.words}
        words = set(test.body)
        for host, gained_values in self._hosts:
            kept = len(words & set(host.words)) / max(1, len(words))
            has_values = values <= set(host.words) and bool(values & set(gained_values))
            if has_values and kept >= MIN_SHARE_KEPT:
                return True
        return False


def weakening(
    old: TestVersion, new: TestVersion, gains: Gains, has_failed: bool
) -> Weakening | None:
    lost = [words for words in (_live(old) - _live(new)).elements() if not gains.hold(words)]
    gained = _added(old.claims.made, new.claims.made)
    defeated = [claim for claim in gained if claim.defeat]
    working = [claim for claim in gained if not claim.defeat]
    if lost and defeated and (len(working) < len(lost) or any(c.words in lost for c in defeated)):
        claim = next((each for each in defeated if each.words in lost), defeated[0])
        return Weakening(claim.line, f"had an assertion {claim.defeat}")
    line = new.declared.line
    is_delegated = bool(new.claims.checkers - old.claims.checkers)
    fewer = len(lost) - len(working) - (gains.split_from(old) if lost else 0)
    if fewer > 0 and not (is_delegated or (working and _is_folded(lost, new))):
        return Weakening(line, f"lost {count(fewer, 'assertion')}")
    if vague := _vaguer(lost, working, old):
        return Weakening(vague.line, "had an assertion replaced by a vaguer one")
    dropped = [row for row in (Counter(old.cases) - Counter(new.cases)) if not gains.hold(row)]
    missing = min(len(dropped), len(old.cases) - len(new.cases))
    if missing > 0 and new.cases:
        return Weakening(line, f"lost {count(missing, 'case')} from its table")
    if has_failed and (_lost_values(old, new) or _is_relaxed(lost, new)):
        return Weakening(working[0].line if working else line, "had an expected value changed")
    return None


def _live(test: TestVersion | None) -> Counter[Words]:
    return (
        Counter(claim.words for claim in test.claims.made if not claim.defeat)
        if test
        else Counter()
    )


def _added(before: Sequence[Claim], after: Sequence[Claim]) -> list[Claim]:
    spare = Counter((claim.words, claim.defeat) for claim in before)
    added = []
    for claim in after:
        spare[claim.words, claim.defeat] -= 1
        if spare[claim.words, claim.defeat] < 0:
            added.append(claim)
    return added


def _literals_of(test: TestVersion | None) -> Counter[str]:
    return literals(test.words.elements()) if test else Counter()


def _lost_values(old: TestVersion, new: TestVersion) -> bool:
    title = Counter(['"' + "".join(old.declared.name.split())])
    return bool(_literals_of(old) - _literals_of(new) - title)


def _is_folded(lost: list[Words], new: TestVersion) -> bool:
    """Several assertions became one, or a loop, in which all their values still stand."""
    names = {word for words in lost for word in words[1:] if word.isidentifier()}
    values = {value for words in lost for value in literals(words[1:])}
    return all(word in new.words for word in (*names, *values))


def _vaguer(lost: list[Words], working: list[Claim], old: TestVersion) -> Claim | None:
    """A claim that something exists, or is true, in place of one about its value."""
    was_vague = {claim.words for claim in old.claims.made if claim.is_vague}
    for claim in working:
        subject = claim.words[1:]
        for words in set(lost) - was_vague:
            rest = words[1 + len(subject) :] if words[1 : 1 + len(subject)] == subject else ()
            if claim.is_vague and words[0] == "equal" and words[-len(subject) :] == subject:
                rest = words[1 : -len(subject)]
            is_bare = claim.words[0] == "true" and rest[:1] == ("==",)
            if rest and (claim.is_vague or is_bare) and rest[-1] not in ("True", "true"):
                return claim
    return None


def _is_relaxed(lost: list[Words], new: TestVersion) -> bool:
    """Whether a claim went that no mere change of names explains."""

    def shape(words: Words) -> Words:
        operators = ("in", "is", "not", "and", "or")
        names = (word if word in operators or not word.isidentifier() else "" for word in words[1:])
        return (words[0], *(word for word in names if word not in ("", ".", "::")))

    return bool(Counter(map(shape, lost)) - Counter(map(shape, _live(new).elements())))
