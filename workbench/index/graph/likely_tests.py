"""Ordering tests by how likely each is to run a change, where a chain of uses tells little."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from workbench.index.graph.dependents import CERTAINTIES, Dependent
from workbench.index.graph.users import Users, whole_file
from workbench.index.view import View
from workbench.languages.catalog import Located

MAX_WORDS = 40
MAX_CLOSE_CHAIN = 2
# A word tells tests apart if at most this share of them has it.
RARE_SHARE = 0.05
MIN_MANY_TESTS = 20

_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")


def likeliest_first(view: View, tests: list[Dependent], changed: list[Located]) -> list[Dependent]:
    """The measured, then the close and sure, then those named after the change, then the rest.

    Within a confidence, a test comes sooner the more of the change's rarer words it has.
    """
    words = _words(each.definition.qualified_name for each in changed)[:MAX_WORDS]
    own_words = set(_words(each.definition.name for each in changed))
    in_text = dict(_words_in_tests(view, tests, words))
    holders = Counter(word for found in in_text.values() for word in found)
    rare = {word for word in own_words if holders[word] <= max(3, RARE_SHARE * len(tests))}

    def rank(test: Dependent) -> tuple[int, int, float, int]:
        found, title = in_text[test.key], test.located.definition.qualified_name.lower()
        named = {word for word in found if word in title}
        likeness = sum(
            math.log(len(tests) / holders[word]) * (1 + (word in named) + (word in own_words))
            for word in found
        )
        is_close = test.certainty == "resolved" and len(test.via) <= MAX_CLOSE_CHAIN
        if is_close or test.certainty == "measured":
            return 0, CERTAINTIES.index(test.certainty), len(test.via), -round(likeness)
        return 1 if named & rare else 2, test.order[0], -likeness, len(test.via)

    return sorted(tests, key=rank)


def by_test_file(tests: list[Dependent]) -> dict[str, list[Dependent]]:
    groups: dict[str, list[Dependent]] = {}
    for test in tests:
        groups.setdefault(test.located.path, []).append(test)
    return groups


def total_if_mostly_listed(view: View, users: Users, listed: int) -> int | None:
    """The number of the project's tests, if `listed` is many and over half of them."""
    if listed < MIN_MANY_TESTS:
        return None
    size = 0
    for path in sorted(view.paths(), key=view.is_test_file, reverse=True):
        if users.may_hold_tests(path):
            size += len(users.tests_within(whole_file(path)))
        if size >= 2 * listed:
            return None
    return max(size, listed)


def _words(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(word.lower() for name in names for word in _WORD.findall(name)))


def _words_in_tests(
    view: View, tests: list[Dependent], words: list[str]
) -> Iterator[tuple[tuple[str, str, int], list[str]]]:
    """Find which words stand in each test's file name, own name or body."""
    groups = by_test_file(tests)
    for path, text in view.with_texts(groups, str):
        lines = text.decode(errors="replace").split("\n")
        for test in groups[path]:
            found = test.located.definition
            body = lines[found.start_line - 1 : found.end_line]
            whole = " ".join([path.rpartition("/")[2], found.qualified_name, *body]).lower()
            yield test.key, [word for word in words if word in whole]
