"""The tests in a Python project's sources, held against those that were collected and ran."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from fnmatch import fnmatch
from functools import cached_property

import msgspec

from workbench.languages.python.fingerprint import ModulePrint
from workbench.languages.python.manifests import declares
from workbench.languages.python.suites import PYTESTS_FILE, PythonTestReader
from workbench.languages.suites import DeclaredTest, descendants, field_text, line_of, text_of
from workbench.proof.census import GapReason, NotRun
from workbench.proof.declared import SourceTest, source_test
from workbench.proof.harness import Harness
from workbench.runners.python.events import CollectedTest, PythonSession

_PLATFORM = re.compile(r"platform|version|os\.name|PY\d|PYPY|WIN|TYPE_CHECKING", re.I)


class PythonTests(msgspec.Struct, array_like=True):
    tests: list[SourceTest] = []
    conditions: dict[int, str] = {}
    """The `if` around a test, by its line."""
    always_true: dict[int, int] = {}
    """The line of an assertion of a tuple, by its test's line."""
    bases: frozenset[str] = frozenset()


def read_tests(source: bytes, functions: Sequence[str] = ("test",)) -> PythonTests:
    found = PythonTests()
    bases = b" ".join(re.findall(rb"\bclass \w+\(([^)]*)", source))
    found.bases = frozenset(re.findall(r"\w+", bases.decode(errors="replace")))
    if functions == ("test",) and b"def test" not in source:
        return found
    for test in PythonTestReader(functions=functions).read(source).tests:
        found.tests.append(source_test(test))
        if condition := _condition_around(test):
            found.conditions[test.line] = condition
        if test.body and re.search(r"\bassert ?\(", text_of(test.body)):
            for claim in descendants(test.body, ("assert_statement",)):
                claimed = claim.named_children[0]
                if claimed.type == "tuple" and claimed.named_child_count:
                    found.always_true[test.line] = line_of(claim)
    return found


def _condition_around(test: DeclaredTest) -> str | None:
    node = test.node.parent
    while node and node.type != "if_statement":
        node = node.parent
    return " ".join(field_text(node, "condition").split()) if node else None


class PythonCensus:
    def __init__(
        self,
        harness: Harness,
        session: PythonSession,
        declared: Mapping[str, PythonTests],
        prints: Mapping[str, ModulePrint],
    ) -> None:
        self._harness, self._session = harness, session
        self._declared, self._prints = declared, prints
        tests = session.tests.values()
        self._places = {test.code for test in tests if test.code}
        self._places.update(
            (path, line)
            for r in session.reaches
            for path, line, name in r.codes
            if name != "<module>"
        )
        self._names = {(test.path, test.name.partition("[")[0]) for test in tests}
        seen = {
            i for reach in session.reaches for i, (_, _, blind) in reach.tests.items() if not blind
        }
        passes = {
            i for i in seen & session.results.keys() if session.results[i].outcome == "passed"
        }
        doubtful = (test for test in tests if test.id not in passes)
        self._seen_to_pass = self._names - {(t.path, t.name.partition("[")[0]) for t in doubtful}
        self._files = {test.path for test in tests}
        self._ran_files = session.files_run().union(*(reach.unseen for reach in session.reaches))

    def of_collected(self, *, is_filtered: bool) -> Iterator[NotRun]:
        """`is_filtered` means that the caller asked for some to be left out."""
        session = self._session
        returning = {w.id for w in session.warnings if "ReturnNotNone" in w.category}
        for test in session.tests.values():
            if cause := self._why_unproven(test, is_filtered, test.id in returning):
                yield self._harness.gap(test.name, *session.place_of(test), *cause)

    def _why_unproven(
        self, test: CollectedTest, is_filtered: bool, returns_value: bool
    ) -> tuple[GapReason, str] | None:
        result = self._session.results.get(test.id)
        if test.fate == "deselected" and not is_filtered:
            by = self._session.filters or "a hook or a plugin"
            return GapReason.DESELECTED, f"deselected by {by}"
        if result is None:
            is_due = test.fate == "chosen"
            return (GapReason.UNREACHED, "the run ended before it") if is_due else None
        if result.outcome == "unstarted":
            return GapReason.NOT_STARTED, "reported as passed, but its body never started"
        if result.outcome == "xfailed":
            return GapReason.EXPECTED_FAILURE, f"expected to fail: {result.message}".rstrip(": ")
        if result.outcome == "skipped":
            reason = result.message.removeprefix("Skipped: ")
            is_ordinary = not re.match("async def function|got empty parameter set", reason)
            return GapReason.SKIPPED if is_ordinary else GapReason.NOT_STARTED, f"skipped: {reason}"
        if returns_value:
            return GapReason.CANNOT_FAIL, "it returns a value, which pytest does not check"
        return None

    def of_sources(self, files: Set[str]) -> Iterator[NotRun]:
        for path in sorted(files):
            declared = self._declared[path]
            for test in declared.tests:
                name = "::".join((*test.parents, test.name))
                # A decorator may hide the function, so its name counts too.
                is_named = (path, name) in self._names and not test.uncollected
                if not (is_named or (path, test.start_line) in self._places):
                    if cause := self._why_not(path, test):
                        yield self._harness.gap(name, path, test.line, *cause)
                elif self._is_replaced(path, name, declared):
                    detail = "a decorator or an assignment put something else in its place"
                    yield self._harness.gap(name, path, test.line, GapReason.NOT_STARTED, detail)
                elif line := declared.always_true.get(test.line):
                    detail = "it asserts a tuple, which is always true"
                    yield self._harness.gap(name, path, line, GapReason.CANNOT_FAIL, detail)

    def _is_replaced(self, path: str, name: str, declared: PythonTests) -> bool:
        """It passed, but no function of its name was seen to run."""
        if (path, name) not in self._seen_to_pass:
            return False
        lines = (t.start_line for t in declared.tests if "::".join((*t.parents, t.name)) == name)
        return all((path, line) not in self._places for line in lines)

    def _why_not(self, path: str, test: SourceTest) -> tuple[GapReason, str] | None:
        """None for a function that only looks like a test."""
        session, relative = self._session, self._harness.relative(path)
        is_named = any(fnmatch(path, f"*/{pattern}") for pattern in session.file_patterns)
        is_test_file = is_named or path in self._files or bool(PYTESTS_FILE.search(path))
        is_inherited = bool(test.parents) and test.parents[-1] in self._bases
        is_doubtful = not is_test_file or (
            test.uncollected and not test.uncollected.startswith("is replaced")
        )
        if is_doubtful and not (test.asserts and re.match(r"[a-z]+[_A-Z]|test$", test.name)):
            return None
        if not is_test_file and (is_inherited or self._is_imported(path)):
            return None
        file = next(
            (r for p, r in session.uncollected.items() if f"{path}/".startswith(f"{p}/")), None
        )
        if file and file.outcome == "skipped":
            return self._skipped_file(file.message.removeprefix("Skipped: "))
        if file or not session.is_collected:
            return GapReason.UNREACHED, "its file was not collected, since the run broke"
        if test.uncollected:
            return GapReason.UNCOLLECTED, f"it {test.uncollected}"
        if path in self._files or (is_test_file and path in self._ran_files):
            if condition := self._declared[path].conditions.get(test.line):
                is_platform = _PLATFORM.search(condition)
                reason = GapReason.PLATFORM if is_platform else GapReason.CONDITIONAL
                return reason, f"it is under `if {condition}`"
            if is_inherited:
                return None  # A base class may have all its tests overridden.
            return GapReason.UNCOLLECTED, f"{self._harness.runner} did not collect it from its file"
        if not is_named:
            patterns = " or ".join(session.file_patterns)
            return GapReason.FILE_NOT_COLLECTED, f"its file's name does not match {patterns}"
        is_alone = any(file.startswith(f"{os.path.dirname(path)}/") for file in self._files)
        left_out = relative if is_alone else os.path.dirname(relative) or "its file"
        detail = f"the command or the settings of {self._harness.runner} leave out {left_out}"
        return GapReason.FILE_NOT_COLLECTED, detail

    def _skipped_file(self, reason: str) -> tuple[GapReason, str]:
        """A module that the project does not even declare as optional is never there."""
        absent = re.match(r"could not import '(\w+)", reason)
        tree = self._harness.tree
        if absent and not declares(tree.manifests, tree.paths, absent[1]):
            missing = f"`{absent[1]}`, which the project does not declare"
            return GapReason.FILE_SKIPPED, f"its whole file is skipped for {missing}"
        return GapReason.SKIPPED, f"its whole file is skipped: {reason}"

    def _is_imported(self, path: str) -> bool:
        stem = os.path.basename(path.removesuffix("/__init__.py")).removesuffix(".py")
        return stem == "conftest" or path in self._ran_files or stem in self._imported_words

    @cached_property
    def _imported_words(self) -> set[str]:
        return {word for each in self._prints.values() for word in each.imports}

    @cached_property
    def _bases(self) -> set[str]:
        return {name for each in self._declared.values() for name in each.bases}
