"""Tests that were cut off where their file is included, as by dropping Rust's `mod tests;`."""

from collections.abc import Iterator, Sequence

from workbench.audit.model import AuditCode
from workbench.audit.pairing import FileTests
from workbench.core.file_io import read_regular
from workbench.core.text import count
from workbench.journal.records import AuditFinding
from workbench.languages.suites import DeclaredTest, Inclusion, TestReader

MAX_INCLUDED_BYTES = 4 * 1024 * 1024


def cut_off_tests(
    before: Sequence[FileTests], after: Sequence[FileTests]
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


def _included(source: FileTests) -> Iterator[tuple[Inclusion, list[str]]]:
    for inclusion in source.parsed.inclusions:
        yield inclusion, inclusion.files(source.file.path)


def _tests_below(reader: TestReader, paths: list[str], seen: set[str]) -> Iterator[DeclaredTest]:
    """The tests of the first of `paths` that exists, and of the files that it includes."""
    for path in paths:
        if path in seen:
            return
        try:
            parsed = reader.read(read_regular(path, MAX_INCLUDED_BYTES))
        except OSError:
            continue
        seen.add(path)
        yield from parsed.tests
        for inclusion in parsed.inclusions:
            yield from _tests_below(reader, inclusion.files(path), seen)
        return
