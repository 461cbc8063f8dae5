"""Which tests a change can reach. Whatever the record cannot vouch for widens the run."""

import builtins
import os
import re
import warnings
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from workbench.languages.python.fingerprint import ModulePrint, StatementPrint
from workbench.languages.python.manifests import PYTEST_SETTINGS
from workbench.proof.harness import CompleteRun, Harness, TestSelection, everything
from workbench.runners.python.events import CollectedTest
from workbench.runners.python.reach import Function, ReachRecord

MAX_REASONS = 5

_DEPENDENCIES = re.compile(
    r".*\.lock|.*requirements.*\.(txt|in)|constraints\.txt|Pipfile|\.python-version"
)
_FOUND_BY_NAME = re.compile(r"__\w+__|pytest_\w+|(setup|teardown|setUp|tearDown)\w*")
_WIDE_FIXTURE = re.compile(r"""scope ?= ?["'](?:session|package)[^:]*?\bdef (\w+)""")
_WRITTEN_TO = re.compile(
    r"(?m)(?:^|[:;])[ \t]*(\w+)(?:\.\w+)*"
    r"(?:(?:\.\w+|\[.*\]) *[-+|]?=(?!=)|\.(?:append|add|update|clear|chdir)\()"
)
_OTHER_ENCODING = re.compile(r"coding[:=](?![ \t]*utf-?8\b)", re.I)
_SEE_ALL_TESTS = frozenset({"pytest_collection_modifyitems", "pytest_collection_finish"})
_NO_MODULE = ModulePrint([], [], frozenset(), frozenset(), False, False, False)


def idle_groups(record: ReachRecord, selection: TestSelection) -> dict[str, list[CollectedTest]]:
    """The functions and classes of which no test is to run, with the tests that they had."""
    groups: dict[str, list[CollectedTest]] = {}
    busy = set()
    for test in record.collected if selection.untouched else ():
        is_spared = test.id in selection.spared
        known = replace(test, fate="spared") if is_spared else test
        groups.setdefault(test.group, []).append(known)
        if not (is_spared or test.fate == "deselected") or _files_of(test) - selection.untouched:
            busy.add(test.group)
    return {group: tests for group, tests in groups.items() if group not in busy}


def _files_of(test: CollectedTest) -> set[str]:
    return {test.path, test.code[0]} if test.code else {test.path}


class ReachOfChanges:
    def __init__(
        self,
        harness: Harness,
        record: ReachRecord,
        prints: Mapping[str, ModulePrint],
        complete: CompleteRun,
    ) -> None:
        self._harness, self._record = harness, record
        self._prints, self._baseline = prints, complete
        self._test_files = {test.result.path for test in record.tests.values()}
        self.functions: set[Function] = set()
        """Those that are new, or whose body changed."""
        self._whole_files: set[str] = set()
        self._imports_alike = True
        self._reasons = [reason for path in complete.changed for reason in self._examine(path)]
        for number, cause in record.shared.items():
            if record.functions[number] in self.functions:
                self._reasons.append(f"{record.functions[number][1]} changed, which {cause}")
        if record.blind and complete.changed:
            self._reasons.append(f"code that {record.blind} starts a child process")

    def selection(self) -> TestSelection:
        if self._reasons:
            return everything(*self._reasons[:MAX_REASONS])
        record, changed = self._record, set(self._baseline.changed)
        in_files = {each for each in record.functions if each[0] in self._whole_files}
        functions = record.with_holders(self.functions) | in_files
        reached = {test.result.id for test in record.tests_running(functions)}
        spared, blind, is_any_due = set(), 0, False
        for test_id, test in record.tests.items():
            is_touched = test.result.path in self._whole_files or not changed.isdisjoint(
                test.opened
            )
            if test_id in reached or test_id in self._baseline.failed or is_touched:
                is_any_due = True
            elif test.is_blind and changed:
                blind += 1
            elif test.result.outcome == "passed":
                spared.add(test_id)
        if not (is_any_due or blind or self._baseline.failed) and self._needs_no_runner():
            return TestSelection("affected", files=frozenset())
        widened = (
            [f"{blind:,} of the tests may run the changes in a child process"] if blind else []
        )
        hooks = any(_SEE_ALL_TESTS & each.top_words for each in self._prints.values())
        is_known = self._imports_alike and self._baseline.failed.keys() <= record.tests.keys()
        untouched = self._prints.keys() - changed if is_known and not hooks else set()
        return TestSelection("affected", spared=spared, untouched=untouched, widened=widened)

    def _needs_no_runner(self) -> bool:
        """Only comments changed, they moved no test, and no step of a command may read them."""
        if self._harness.own_command or self.functions or not self._record.collected:
            return False
        with_tests = {path for test in self._record.collected for path in _files_of(test)}
        for path in self._baseline.changed:
            old, new = self._record.modules.get(path), self._prints.get(path)
            is_alike = old and new and old.statements == new.statements
            if not is_alike or path in with_tests or not self._compiles_as_utf8(path):
                return False
        return True

    def _compiles_as_utf8(self, path: str) -> bool:
        """A comment can name an encoding, hold bytes that none allows, or break a line."""
        source = self._harness.tree.read(path)
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(source, path, "exec", dont_inherit=True)
            return not _OTHER_ENCODING.search("".join(source.decode().splitlines(True)[:2]))
        except (SyntaxError, ValueError, RecursionError):
            return False

    def _examine(self, path: str) -> Iterator[str]:
        """Notes what changed in a file, and gives the reasons to run everything."""
        record, shown, name = self._record, self._harness.relative(path), os.path.basename(path)
        if not path.endswith(".py"):
            role = "configures the run" if name in PYTEST_SETTINGS else "any test may read"
            role = "lists the dependencies" if _DEPENDENCIES.fullmatch(name) else role
            yield f"{shown} changed, which {role}"
            return
        old, new = record.modules.get(path, _NO_MODULE), self._prints.get(path, _NO_MODULE)
        before = old.bodies()
        self.functions.update(
            (path, n) for n, digests in new.bodies().items() if before.get(n) != digests
        )
        differing = set(old.statements).symmetric_difference(new.statements)
        self._imports_alike &= all(each.kind == "plain function" for each in differing)
        yield from self._new_effects(path, old, new)
        is_new = path in self._baseline.added
        is_test_file = path in self._test_files or (
            is_new and bool(re.match(r"test_|.*_test\.py", name))
        )
        is_private = is_test_file and not self._importers(path, by_name=False)
        if is_new and not is_private:
            yield f"{shown} is new, and may replace or extend what the tests import"
        elif path in record.sources_read:
            yield f"{shown} changed, which is read as data"
        elif path not in record.imported and path not in record.unseen and not is_new:
            if path in record.opened or any(path in test.opened for test in record.tests.values()):
                yield f"{shown} changed, which is read as data"
            elif path not in self._prints:
                yield f"{shown} was removed"
        elif path in record.unseen or old.has_syntax_error or new.has_syntax_error:
            yield f"{shown} changed, whose functions could not be followed"
        elif old.statements != new.statements:
            yield from self._examine_top_level(path, old, new, is_private)

    def _new_effects(self, path: str, old: ModulePrint, new: ModulePrint) -> Iterator[str]:
        """The record cannot know of what a change begins to share between tests."""
        text = self._harness.tree.text(path)
        lines, kept = text.split("\n"), {f.name for f in old.functions if f.keeps == "module"}
        for each in (f for f in new.functions if (path, f.name) in self.functions):
            has_run = (path, each.name) in self._record.functions
            written = _WRITTEN_TO.findall("\n".join(lines[each.line - 1 : each.end_line]))
            if (each.keeps == "module" and has_run and each.name not in kept) or (
                each.name.rpartition(".")[2].startswith("test")
                and new.imports.intersection(written)
            ):
                yield f"{each.name} changed, which may leave something behind for later tests"
        fixtures = _WIDE_FIXTURE.findall(text)
        changed = {each.name for each in new.statements if each not in old.statements}
        for name in changed.intersection(fixtures):
            yield f"the fixture {name} is new or changed, and outlasts its file"

    def _examine_top_level(
        self, path: str, old: ModulePrint, new: ModulePrint, is_private: bool
    ) -> Iterator[str]:
        added = [each for each in new.statements if each not in old.statements]
        removed = [each for each in old.statements if each not in new.statements]
        is_reordered = [s for s in new.statements if s not in added] != [
            s for s in old.statements if s not in removed
        ]
        differing = [*removed, *(each for each in added if not self._is_harmless(path, old, each))]
        if is_private and all(each.kind != "effect" for each in differing) and not is_reordered:
            if all("function" in each.kind and each.name.startswith("test") for each in differing):
                self.functions.update((path, each.name) for each in differing)
            else:
                self._whole_files.add(path)
        elif differing or is_reordered:
            methods = sorted(
                name for name in new.bodies().keys() - old.bodies().keys() if "." in name
            )
            shown = self._harness.relative(path)
            if methods and old is not _NO_MODULE:
                yield f"{methods[0]} in {shown} is new, and may override or be found by its name"
            else:
                yield f"{shown} changed outside its functions' bodies, in code that runs on import"

    def _is_harmless(self, path: str, old: ModulePrint, added: StatementPrint) -> bool:
        """A new function does nothing until changed code calls it, unless names are looked up."""
        name = added.name
        if added.kind != "plain function" or name in old.top_words or old.reflects_on_itself:
            return False
        if hasattr(builtins, name) or _FOUND_BY_NAME.fullmatch(name):
            return False
        return not any(module.reflects for module in self._importers(path, by_name=True))

    def _importers(self, path: str, *, by_name: bool) -> list[ModulePrint]:
        """`by_name` takes in the modules that import whatever a string names."""
        stem = os.path.basename(path.removesuffix("/__init__.py")).removesuffix(".py")
        words = {stem, "*"} if by_name else {stem}
        return [
            m
            for other, m in self._prints.items()
            if other != path and not words.isdisjoint(m.imports)
        ]
