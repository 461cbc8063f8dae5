"""The tests in a package's sources, held against those in the runner's report."""

import re
from collections.abc import Iterator, Sequence

import msgspec

from workbench.languages.table import language_of
from workbench.proof.census import GapReason, NotRun
from workbench.proof.declared import SourceTest, source_test
from workbench.proof.harness import Harness
from workbench.runners.node.report import TITLE_SEPARATOR, ReadResult

_FRAMEWORK = re.compile(
    rb"""(?:from|require\()\s*["'](vitest|@jest/globals|@playwright/test|(?:node|bun):test|ava|tape?|uvu|mocha)["']"""
    rb"|\b(cy)\.\w+\(|\b(Deno)\.test"
)
_FRAMEWORK_NAMES = {"@jest/globals": "jest", "node:test": "node", "cy": "Cypress"}
_FILTERED = GapReason.DESELECTED, "a name filter in the config or the script leaves it out"


class ScriptTests(msgspec.Struct, array_like=True):
    tests: list[SourceTest]
    framework: str | None
    """The one that the file imports."""


def read_tests(path: str, source: bytes) -> ScriptTests:
    language = language_of(path)
    reader = language.test_reader() if language else None
    found = _FRAMEWORK.search(source)
    name = b"".join(found.groups(b"")).decode() if found else ""
    tests = list(map(source_test, reader.read(source).tests)) if reader else []
    return ScriptTests(tests, _FRAMEWORK_NAMES.get(name, name) or None)


def gaps_in_run_file(
    harness: Harness,
    path: str,
    tests: Sequence[SourceTest],
    read: Sequence[ReadResult],
    elsewhere: tuple[GapReason, str] | None = None,
) -> Iterator[NotRun]:
    """The tests of a file that were skipped or never declared.

    Titles may be computed and rows share a line, so a test is known by its place first.
    `elsewhere` is a cause in another file for which the runner may have left tests out.
    """
    owners = [_declaration_of(each, tests) for each in read]
    is_broken = any(not each.title and each.result.outcome == "failed" for each in read)
    has_failure = any(each.result.outcome == "failed" for each in read)
    focused = next((test for test in tests if test.is_focused), None)

    def why_skipped(status: str, test: SourceTest | None) -> tuple[GapReason, str]:
        if test and test.skips:
            return GapReason.SKIPPED, f"marked {test.skips[0]}"
        if status == "declined":
            return GapReason.SKIPPED, "skipped"
        if focused and not (test and test.is_focused):
            return GapReason.FOCUSED, f"`.only` at line {focused.line} leaves it out"
        if has_failure:
            return GapReason.UNREACHED, "a failure kept it from running"
        if status == "left out":
            return elsewhere or _FILTERED
        is_filtered = test and None not in owners and not _may_skip(harness, path)
        return _FILTERED if is_filtered else (GapReason.SKIPPED, "skipped")

    for each, test in zip(read, owners, strict=True):
        if (result := each.result).outcome == "skipped":
            yield harness.gap(result.name, path, result.line, *why_skipped(each.status, test))
    has_strangers = any(
        test is None and each.title for each, test in zip(read, owners, strict=True)
    )
    matched = set(owners)
    for test in tests:
        if test in matched or (test.has_computed_name and has_strangers):
            continue
        if is_broken:
            cause = GapReason.UNREACHED, "its file failed before it"
        elif test.skips:
            cause = GapReason.SKIPPED, f"marked {test.skips[0]}"
        else:
            cause = GapReason.CONDITIONAL, "its declaration is never reached, as under a false `if`"
        yield harness.gap(name_of(test), path, test.line, *cause)


def _may_skip(harness: Harness, path: str) -> bool:
    """As with `const maybe = ready ? describe : describe.skip`."""
    return bool(re.search(r"\.skip\b(?![.(])|\b\w+\.skip\(\)", harness.tree.text(path)))


def _declaration_of(read: ReadResult, tests: Sequence[SourceTest]) -> SourceTest | None:
    line = read.result.line or 0
    around = [test for test in tests if test.start_line <= line <= test.end_line]
    named = [test for test in around if test.name == read.title]
    computed = (test for test in around if test.has_computed_name)
    by_name = [test for test in tests if name_of(test) == read.result.name]
    by_title = (test for test in tests if test.name == read.title)
    groups = (named, computed, by_name[read.repeat :], by_name, by_title, around)
    return next((test for group in groups for test in group), None)


def name_of(test: SourceTest) -> str:
    return TITLE_SEPARATOR.join((*test.parents, test.name))
