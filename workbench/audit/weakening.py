"""Whether a test still claims what it did, here or in the tests that it was split into."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from workbench.audit.assertions import Claim, Words
from workbench.audit.pairing import TestVersion, are_namesakes
from workbench.audit.truths import literals
from workbench.audit.vagueness import vaguer_claim
from workbench.audit.word_index import WordIndex
from workbench.core.text import count

MIN_SHARE_KEPT = 0.9

_TEMPLATE = re.compile(r'("[^{$]*)\$?\{[^{}]*\}([^{]*)')


class Weakening(NamedTuple):
    line: int
    what: str
    """Words that follow the test's name."""
    is_update: bool = False
    """It only expects another value, which may follow from a change of the source."""


class Gains:
    """All that the change added to any test: where the parts of a split or merged test turn up."""

    def __init__(
        self,
        pairs: Sequence[tuple[TestVersion | None, TestVersion]],
        is_checker: Callable[[str], bool],
    ) -> None:
        """Nothing is read until something proves to be lost."""
        self.is_checker = is_checker
        """Whether a changed file has a function of this name that asserts."""
        self._pairs = pairs
        self._new = [new for old, new in pairs if old is None]

    @cached_property
    def _gained(self) -> list[Counter[Words]]:
        return [
            _live(new) - _live(old) + Counter(new.cases) - Counter(old.cases if old else ())
            for old, new in self._pairs
        ]

    @cached_property
    def _by_row(self) -> dict[Words, list[tuple[TestVersion | None, TestVersion]]]:
        hosts = defaultdict(list)
        for pair, gained in zip(self._pairs, self._gained, strict=True):
            for row in gained:
                hosts[row].append(pair)
        return hosts

    @cached_property
    def _gained_values(self) -> dict[TestVersion, Counter[str]]:
        """The new literals of each test that gained a claim or a case."""
        grown = (pair for pair, gained in zip(self._pairs, self._gained, strict=True) if gained)
        return {new: _literals_of(new) - _literals_of(old) for old, new in grown}

    @cached_property
    def _hosts(self) -> WordIndex[TestVersion]:
        return WordIndex((host, host.words) for host in self._gained_values)

    @cached_property
    def _by_name(self) -> WordIndex[TestVersion]:
        return WordIndex((new, new.name_words) for new in self._new)

    @cached_property
    def _by_rarest_word(self) -> WordIndex[TestVersion]:
        return WordIndex((new, self._by_name.rarest_first(new.name_words)[:1]) for new in self._new)

    def hold(self, words: Words) -> bool:
        return words in self._by_row

    def hold_row(self, row: Words, test: TestVersion) -> bool:
        """Whether a row went to a test that claims the same, or to a new one of the same code."""
        return any(
            _live(host).keys() & _live(test).keys()
            or (old is None and host.claims.other_calls & test.claims.other_calls)
            for old, host in self._by_row.get(row, ())
        )

    def split_from(self, test: TestVersion) -> int:
        """How many claims stand in the new tests that are named after one."""
        # A longer name has this one's rarest word, and this one has a shorter name's.
        near = {new for word in test.name_words for new in self._by_rarest_word.holding(word)}
        near.update(*map(self._by_name.holding, self._by_name.rarest_first(test.name_words)[:1]))
        return sum(_live(new).total() for new in near if are_namesakes(test, new))

    def absorb(self, test: TestVersion) -> bool:
        """Whether a test that is gone lives on: claim by claim, or as a row of another's table."""
        claims, values, hosts = _live(test), set(literals(test.body)), self._hosts
        if claims and all(map(self.hold, claims)):
            return all(map(hosts.holding, values))
        if not values:
            return False
        # A host has every value, and cannot lack all of the rarest tenth of the words.
        words = hosts.rarest_first({*test.body} - {*test.variables, "="})
        rarest = words[: math.ceil(len(words) * (1 - MIN_SHARE_KEPT)) + 1]
        choices = ([hosts.holding(hosts.rarest_first(values)[0])], list(map(hosts.holding, rarest)))
        for host in chain(*min(choices, key=lambda lists: sum(map(len, lists)))):
            kept = sum(word in host.words for word in words) / len(words)
            has_values = all(value in host.words for value in values)
            is_gain = any(value in self._gained_values[host] for value in values)
            if has_values and is_gain and kept >= MIN_SHARE_KEPT:
                return True
        return False


def weakening(
    old: TestVersion, new: TestVersion, gains: Gains, has_failed: bool
) -> Weakening | None:
    lost = [words for words in (_live(old) - _live(new)).elements() if not gains.hold(words)]
    lost_once = set(lost)
    gained = _added(old.claims.made, new.claims.made)
    defeated = [claim for claim in gained if claim.defeat]
    working = [claim for claim in gained if not claim.defeat]
    if (
        lost
        and defeated
        and (len(working) < len(lost) or any(c.words in lost_once for c in defeated))
    ):
        claim = next((each for each in defeated if each.words in lost_once), defeated[0])
        return Weakening(claim.line, f"had an assertion {claim.defeat}")
    if guarded := _newly_guarded(old, new):
        return guarded
    line = new.declared.line
    is_delegated = bool(new.claims.checkers - old.claims.checkers) or any(
        map(gains.is_checker, new.claims.other_calls - old.claims.other_calls)
    )
    fewer = len(lost) - len(working) - (gains.split_from(old) if lost else 0)
    is_looped = new.words["for"] > old.words["for"] and lost_once <= _live(new).keys()
    is_kept = is_delegated or (is_looped and not _lost_values(old, new))
    if fewer > 0 and not (is_kept or (working and _is_folded(lost, old, new))):
        return Weakening(line, f"lost {count(fewer, 'assertion')}")
    if vague := vaguer_claim(
        [each for each in old.claims.made if each.words in lost_once], working
    ):
        return Weakening(vague.line, "had an assertion replaced by a vaguer one")
    if missing := _lost_cases(old, new, gains):
        return Weakening(line, f"lost {count(missing, 'case')} from its table")
    if new.tables.cut > old.tables.cut and new.tables.readable < old.tables.readable:
        return Weakening(line, "had its table cut down")
    if has_failed and (_lost_values(old, new) or _is_relaxed(lost, new)):
        line = working[0].line if working else line
        return Weakening(line, "had an expected value changed", is_update=True)
    return None


def _newly_guarded(old: TestVersion, new: TestVersion) -> Weakening | None:
    """A claim that stands as it did, with more between it and a failed test."""
    was, now = (
        Counter((claim.words, claim.guards) for claim in test.claims.made if not claim.defeat)
        for test in (old, new)
    )
    earlier_guards = dict((was - now).keys())
    arrived = now - was
    for claim in new.claims.made:
        # A bare `fail()` says nothing without its condition.
        is_bare = len(claim.words) == 1
        if is_bare or (claim.words, claim.guards) not in arrived:
            continue
        earlier = earlier_guards.get(claim.words, claim.guards)
        if len(claim.guards) > len(earlier):
            added = next(iter(Counter(claim.guards) - Counter(earlier)))
            return Weakening(claim.line, f"had an assertion {added}")
    return None


def _lost_cases(old: TestVersion, new: TestVersion, gains: Gains) -> int:
    """Rows that went to a table which cannot be read are not lost."""
    if new.tables.readable < old.tables.readable or not (new.cases or new.tables.readable):
        return 0
    missing = Counter(old.cases) - Counter(new.cases)
    dropped = [row for row in missing if not gains.hold_row(row, old)]
    return max(0, min(len(dropped), len(old.cases) - len(new.cases)))


def _live(test: TestVersion | None) -> Counter[Words]:
    made = test.claims.made if test else ()
    return Counter(claim.words for claim in made if not claim.defeat)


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


def _is_folded(lost: list[Words], old: TestVersion, new: TestVersion) -> bool:
    """Several assertions became one, or a loop, in which all their values still stand."""
    inlined = {name: value for name, value in old.variables.items() if name not in new.words}
    said = {word for words in lost for each in words[1:] for word in inlined.get(each, [each])}
    names = set(filter(str.isidentifier, said)) - {"is", "not"}
    # A row may hold an attribute's name, or the part of a string that a template leaves open.
    templates = filter(None, map(_TEMPLATE.fullmatch, new.words))
    frames = [("", ""), *(each.groups() for each in templates)]
    for word in {*names, *literals(said)}:
        parts = (word.removeprefix(start).removesuffix(end) for start, end in frames)
        if not any(part in new.words or f'"{part}' in new.words for part in parts):
            return False
    return True


def _is_relaxed(lost: list[Words], new: TestVersion) -> bool:
    """Whether a claim went that no mere change of names explains."""

    def shape(words: Words) -> Words:
        operators = ("in", "is", "not", "and", "or")
        names = (word if word in operators or not word.isidentifier() else "" for word in words[1:])
        return (words[0], *(word for word in names if word not in ("", ".", "::")))

    return bool(Counter(map(shape, lost)) - Counter(map(shape, _live(new).elements())))
