"""Finding each earlier test again, wherever it moved and whatever it is now called."""

import codecs
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct
from tree_sitter import Node

from workbench.audit.assertions import Claims, claims_of
from workbench.audit.indirect_skips import IndirectSkip, indirect_skips
from workbench.audit.model import ChangedFile, shortened
from workbench.audit.tables import Tables, loops_around, shared_values, tables_of, values_in
from workbench.audit.truths import plain
from workbench.languages.sides import is_test_file
from workbench.languages.suites import DeclaredTest, ParsedTests, TestReader, tokens_of
from workbench.languages.table import language_of

MIN_SIMILARITY = 0.6
MAX_COMPARED_PAIRS = 250_000
MAX_TITLE_BYTES = 300


class FileTests(Struct, eq=False, dict=True):
    """One file's tests, before or after the change."""

    file: ChangedFile
    reader: TestReader
    parsed: ParsedTests

    @cached_property
    def is_place_for_tests(self) -> bool:
        return _is_place_for_tests(self.file)

    @cached_property
    def values(self) -> dict[str, Node]:
        return dict(shared_values(self.parsed))

    @cached_property
    def indirect_skips(self) -> list[IndirectSkip]:
        return indirect_skips(self.parsed)

    @cached_property
    def helpers_by_body(self) -> dict[tuple[str, ...], list[str]]:
        names = defaultdict(list)
        for name, body in self.parsed.helpers.items():
            names[plain(tokens_of(body))].append(name)
        return dict(names)

    @cached_property
    def _commented_titles(self) -> list[bytes]:
        """What follows each word in a comment that may open a test, in order."""
        comments = re.findall(rb"(?m)^[ \t]*(?:#|//).*\n?", self.file.after or b"")
        opening = re.compile(rb"(?:def|fn|func|it|test)\W+(?=(\w.{0,%d}))" % MAX_TITLE_BYTES, re.S)
        return sorted(title for comment in comments for title in opening.findall(comment))

    def has_in_comment(self, test_name: str) -> bool:
        name = re.sub(rb"^\W+", b"", test_name.encode())[:MAX_TITLE_BYTES]
        titles = self._commented_titles
        # Those that begin with the name lie together.
        for position in range(bisect_left(titles, name), len(titles)):
            if not (name and titles[position].startswith(name)):
                break
            if re.match(rb"\W", titles[position][len(name) :]):
                return True
        return False


class TestVersion(Struct, eq=False, dict=True):
    declared: DeclaredTest
    source: FileTests

    @property
    def path(self) -> str:
        return self.source.file.path

    @property
    def title(self) -> str:
        """Its name as a message shows it."""
        name = self.declared.name
        return name if name.isidentifier() else f'"{shortened(name)}"'

    @cached_property
    def name_words(self) -> set[str]:
        words = re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+", self.declared.name)
        return {word.lower() for word in words} - {"test"}

    @cached_property
    def nodes(self) -> list[Node]:
        """Its declaration, with what stands on it and what it is repeated for."""
        return [*self.declared.attributes, self.declared.node, *loops_around(self.declared)]

    @cached_property
    def text(self) -> bytes:
        return b"".join(node.text or b"" for node in self.nodes)

    @cached_property
    def body(self) -> tuple[str, ...]:
        return plain(tokens_of(self.declared.body))

    @cached_property
    def variables(self) -> dict[str, list[str]]:
        values = values_in(self.declared.body) if self.declared.body else ()
        return {name: tokens_of(value) for name, value in values}

    @cached_property
    def claims(self) -> Claims:
        return claims_of(self.source.reader, self.source.parsed, self.declared.body)

    @cached_property
    def skips(self) -> list[str]:
        indirect = (each.how for each in self.source.indirect_skips if each.concerns(self.declared))
        return [*self.declared.skips, *indirect]

    @cached_property
    def tables(self) -> Tables:
        own = list(self.source.reader.cases(self.declared))
        return tables_of(self.declared, own, self.source.values)

    @cached_property
    def cases(self) -> list[tuple[str, ...]]:
        return list(map(plain, self.tables.rows))

    @cached_property
    def words(self) -> Counter[str]:
        """Its tokens, with those of the values that it names and the helpers that it calls."""
        nodes = [*self.nodes, *self.claims.helpers.values()]
        own = Counter(word for node in nodes for word in plain(tokens_of(node)))
        named = filter(None, map(self.source.values.get, own))
        return own + Counter(word for value in named for word in plain(tokens_of(value)))


class Pairing(NamedTuple):
    pairs: list[tuple[TestVersion, TestVersion]]
    gone: list[TestVersion]
    new: list[TestVersion]


def read_file_tests(file: ChangedFile, content: bytes | None) -> FileTests | None:
    language = language_of(file.path)
    reader = language.test_reader() if language else None
    if not (reader and content):
        return None
    # A new file of any name may be a test file that was renamed out of collection.
    may_hold_tests = file.before is None or _is_place_for_tests(file)
    source = content.removeprefix(codecs.BOM_UTF8)
    may_loosen = (re.search(pattern, source, re.MULTILINE) for pattern, _ in reader.loosenings)
    is_worth_reading = may_hold_tests or any(may_loosen)
    return FileTests(file, reader, reader.read(content)) if is_worth_reading else None


def tests_in(sources: Iterable[FileTests]) -> list[TestVersion]:
    return [TestVersion(test, source) for source in sources for test in source.parsed.tests]


def is_meant_to_run(test: TestVersion) -> bool:
    return test.source.is_place_for_tests and not test.declared.uncollected


def _is_place_for_tests(file: ChangedFile) -> bool:
    language = language_of(file.path)
    return not (language and language.tests_need_test_path) or is_test_file(
        file.relative, lambda: b"\n".join(filter(None, (file.before, file.after)))
    )


def pair_tests(before: Sequence[TestVersion], after: Sequence[TestVersion]) -> Pairing:
    """Match old tests with new ones, surest likeness first: titles may repeat, so text leads."""
    pairing = Pairing([], list(before), list(after))
    keys: list[Callable[[TestVersion], Hashable]] = [
        lambda test: (test.path, test.declared.parents, test.declared.node.text),
        lambda test: (test.declared.name, test.body),
        lambda test: (test.path, test.declared.parents, test.body),
        lambda test: (test.path, test.declared.parents, test.declared.name),
        lambda test: test.body,
        lambda test: (test.path, test.declared.name),
        lambda test: (test.declared.parents, test.declared.name),
    ]
    for key in keys:
        if pairing.gone and pairing.new:
            pairing = _pair_by(pairing, key)
    pairing = _pair_similar(pairing)
    if not (pairing.gone and pairing.new):
        return pairing
    old, new = ({word for test in side for word in test.body} for side in (before, after))
    renamed = {word for word in old ^ new if word.isidentifier()}
    return _pair_by(pairing, lambda test: _without_one_name(test, renamed))


def _without_one_name(test: TestVersion, renamed: set[str]) -> Hashable:
    """A short test shares little with itself once the function that it calls is renamed."""
    if len(renamed.intersection(test.body)) != 1:
        return test
    return test.path, tuple("" if word in renamed else word for word in test.body)


def _pair_by(pairing: Pairing, key: Callable[[TestVersion], Hashable]) -> Pairing:
    waiting = defaultdict(list)
    for test in pairing.new:
        waiting[key(test)].append(test)
    found = [(old, alike.pop(0)) for old in pairing.gone if (alike := waiting.get(key(old)))]
    return _with_pairs(pairing, found)


def _pair_similar(pairing: Pairing) -> Pairing:
    if len(pairing.gone) * len(pairing.new) > MAX_COMPARED_PAIRS:
        return pairing
    candidates = [(old, new) for old in pairing.gone for new in pairing.new]
    shingles = {test: set(pairwise(test.body)) for pair in candidates for test in pair}

    def similarity(pair: tuple[TestVersion, TestVersion]) -> float:
        old, new = shingles[pair[0]], shingles[pair[1]]
        shared = 2 * len(old & new) / max(1, len(old) + len(new))
        return max(shared, MIN_SIMILARITY + shared / 100) if are_namesakes(*pair) else shared

    found, taken = [], set[TestVersion]()
    for pair in sorted(candidates, key=similarity, reverse=True):
        if taken.isdisjoint(pair) and similarity(pair) >= MIN_SIMILARITY:
            found.append(pair)
            taken.update(pair)
    return _with_pairs(pairing, found)


def are_namesakes(one: TestVersion, other: TestVersion) -> bool:
    """Whether they share a file, and one's name only adds words to the other's."""
    fewer, more = sorted((one.name_words, other.name_words), key=len)
    return one.path == other.path and bool(fewer) and fewer <= more


def _with_pairs(pairing: Pairing, found: list[tuple[TestVersion, TestVersion]]) -> Pairing:
    taken = {test for pair in found for test in pair}
    return Pairing(
        pairing.pairs + found,
        [test for test in pairing.gone if test not in taken],
        [test for test in pairing.new if test not in taken],
    )
