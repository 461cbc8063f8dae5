"""Tests that were cut off where their file is included, as by dropping Rust's `mod tests;`."""

from collections.abc import Iterator, Sequence

from workbench.audit.model import AuditCode
from workbench.audit.pairing import SuiteVersion
from workbench.core.file_io import read_regular
from workbench.core.text import count
from workbench.journal.records import AuditFinding
from workbench.languages.suites import DeclaredTest, Inclusion, SuiteReader

MAX_INCLUDED_BYTES = 4 * 1024 * 1024


def cut_off_tests(
    before: Sequence[SuiteVersion], after: Sequence[SuiteVersion]
) -> Iterator[AuditFinding]:
    kept = {path: each for source in after for each, paths in _included(source) for path in paths}
    for source in before:
        for old, paths in _included(source):
            new = next((kept[path] for path in paths if path in kept), None)
            if new and len(new.skips) <= len(old.skips):
                continue
            if tests := list(_tests_below(source.reader, paths, set())):
                how = f"now has {new.skips[-1]}" if new else "is no longer declared"
                message = f"The module {old.name} {how}, which cuts off {count(len(tests), 'test')}"
                message += f", such as {tests[0].name}" if tests[1:] else f": {tests[0].name}"
                line = (new or old).line
                yield AuditCode.TEST_DISABLED.at(source.file.path, line, tests[0].name, message)


def _included(source: SuiteVersion) -> Iterator[tuple[Inclusion, list[str]]]:
    for inclusion in source.suite.inclusions:
        yield inclusion, source.reader.included_files(source.file.path, inclusion)


def _tests_below(reader: SuiteReader, paths: list[str], seen: set[str]) -> Iterator[DeclaredTest]:
    """Those of the first of `paths` that exists, and of the files that it includes."""
    for path in paths:
        if path in seen:
            return
        try:
            suite = reader.read(read_regular(path, MAX_INCLUDED_BYTES))
        except OSError:
            continue
        seen.add(path)
        yield from suite.tests
        for inclusion in suite.inclusions:
            yield from _tests_below(reader, reader.included_files(path, inclusion), seen)
        return
