"""The record of which functions each test ran. It is a cache: without it, every test runs."""

from collections.abc import Mapping, Set

import msgspec

from workbench.languages.python.fingerprint import FunctionPrint, ModulePrint
from workbench.proof.results import TestResult
from workbench.runners.python.events import CollectedTest, PythonSession

Function = tuple[str, str]
"""A file, and a qualified name in it."""


class TestReach(msgspec.Struct, array_like=True):
    result: TestResult
    functions: list[int]
    """Positions in `ReachRecord.functions`."""
    opened: list[str]
    is_blind: bool
    """It may have run code unseen, as in a child process."""


class ReachRecord(msgspec.Struct):
    started: float = 0
    """That of the recorded run which it belongs to."""
    modules: dict[str, ModulePrint] = {}
    functions: list[Function] = []
    tests: dict[str, TestReach] = {}
    collected: list[CollectedTest] = []
    shared: dict[int, str] = {}
    """The functions that any test may depend on without calling them, and why."""
    holders: dict[int, set[int]] = {}
    """The callers that may have kept a function's first result for later tests."""
    sources_read: set[str] = set()
    imported: set[str] = set()
    opened: set[str] = set()
    unseen: set[str] = set()
    """Files whose calls were not all seen."""
    blind: str | None = None
    """Where code that every test may depend on started a process."""

    def tests_running(self, functions: Set[Function]) -> list[TestReach]:
        wanted = {number for number, each in enumerate(self.functions) if each in functions}
        return [test for test in self.tests.values() if not wanted.isdisjoint(test.functions)]

    def with_holders(self, functions: Set[Function]) -> set[Function]:
        numbers = (number for number, each in enumerate(self.functions) if each in functions)
        return {*functions, *(self.functions[h] for n in numbers for h in self.holders.get(n, ()))}

    def never_run(self, path: str) -> list[FunctionPrint]:
        """The functions of a file that nothing ran. Where code ran unseen, it cannot tell."""
        tests = self.tests.values()
        if self.blind or path in self.unseen or any(test.is_blind for test in tests):
            return []
        numbers = set(self.shared).union(*(test.functions for test in tests))
        ran = {self.functions[number] for number in numbers}
        own = self.modules[path].functions if path in self.modules else ()
        return [each for each in own if (path, each.name) not in ran]


def updated(
    earlier: ReachRecord, session: PythonSession, prints: Mapping[str, ModulePrint]
) -> ReachRecord:
    """What a run showed, with the earlier reach of the tests that it spared."""
    spared = (test.id for test in session.tests.values() if test.fate == "spared")
    record = ReachRecord(
        modules=dict(prints),
        tests={test: earlier.tests[test] for test in spared},
        collected=list(session.tests.values()),
        shared=dict(earlier.shared),
        holders=dict(earlier.holders),
        sources_read=set(earlier.sources_read),
        imported=set(earlier.imported),
        opened=set(earlier.opened),
        unseen=set(earlier.unseen),
        blind=earlier.blind,
    )
    for test_id, test in record.tests.items():
        test.result = session.result_of(test_id)
    # A run that spared some tests of a function has not seen its true first call.
    partly_run = {number for test in record.tests.values() for number in test.functions}
    numbers = {function: number for number, function in enumerate(earlier.functions)}
    names = {(path, f.first_line): f.name for path, each in prints.items() for f in each.functions}
    for reach in session.reaches:
        known: dict[int, int] = {}
        modules = {n: path for n, (path, _, name) in enumerate(reach.codes) if name == "<module>"}
        for position, (path, line, name) in enumerate(reach.codes):
            record.imported.add(path)
            qualified = names.get((path, line), "")
            if qualified.rpartition(".")[2] == name:
                known[position] = numbers.setdefault((path, qualified), len(numbers))
            elif name not in ("<module>", "__annotate__"):
                record.unseen.add(path)
        for test_id, (positions, opened, is_blind) in reach.tests.items():
            if test_id in session.results:
                functions = [known[each] for each in positions if each in known]
                # A change anywhere in a module can break the import that this test makes.
                files = [*opened, *(modules[each] for each in modules.keys() & positions)]
                if again := record.tests.get(test_id):  # The command ran it twice.
                    functions, files = [*again.functions, *functions], [*again.opened, *files]
                    is_blind |= again.is_blind
                record.tests[test_id] = TestReach(
                    session.result_of(test_id), functions, files, is_blind
                )
        for position, callers in reach.callers:
            holders = {known[each] for each in callers if each in known} - partly_run
            if holders and (number := known.get(position)) is not None:
                record.holders[number] = holders.union(record.holders.get(number, ()))
        record.sources_read.update(reach.sources_read)
        record.shared |= {known[each]: cause for each, cause in reach.shared if each in known}
        record.opened.update(reach.opened)
        record.unseen.update(reach.unseen)
        record.blind = record.blind or reach.blind
    record.functions = list(numbers)
    return record
