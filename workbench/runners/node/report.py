"""The JSON report that Vitest and Jest both write."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from workbench.proof.assessment import plain
from workbench.proof.results import TestOutcome, TestResult
from workbench.proof.source_tree import SourceTree

TITLE_SEPARATOR = " > "
_FRAME = re.compile(r"^\s*at (?:.*? \()?(?:file://)?([^()\n]+?):(\d+):\d+\)?$", re.M)


class ReportedLocation(msgspec.Struct):
    line: int


class ReportedCase(msgspec.Struct, rename="camel"):
    title: str
    status: str
    ancestor_titles: list[str] = []
    failure_messages: list[str] | None = None
    location: ReportedLocation | None = None


class ReportedFile(msgspec.Struct, rename="camel"):
    name: str
    status: str
    message: str = ""
    assertion_results: list[ReportedCase] = []


class SnapshotCounts(msgspec.Struct):
    added: int = 0
    updated: int = 0


class JsonReport(msgspec.Struct, rename="camel"):
    success: bool = False
    test_results: list[ReportedFile] = []
    snapshot: SnapshotCounts = msgspec.field(default_factory=SnapshotCounts)


class ReadResult(NamedTuple):
    result: TestResult
    title: str
    """Its own, without its groups'. Empty for a file that failed outside its tests."""
    error: str


def outcome_of(status: str) -> TestOutcome:
    return "passed" if status == "passed" else "failed" if status == "failed" else "skipped"


def read_file(file: ReportedFile, relative: str) -> Iterator[ReadResult]:
    path, seen = os.path.realpath(file.name), Counter[str]()
    for case in file.assertion_results:
        name = TITLE_SEPARATOR.join([*filter(None, case.ancestor_titles), case.title])
        seen[name] += 1
        test_id = f"{relative}::{name}" + (f"\t{seen[name]}" if seen[name] > 1 else "")
        line = case.location.line if case.location else None
        result = TestResult(test_id, name, path, line, outcome_of(case.status))
        yield ReadResult(result, case.title, plain("\n".join(case.failure_messages or ())))
    if file.status == "failed" and all(case.status != "failed" for case in file.assertion_results):
        error = plain(file.message).replace("● Test suite failed to run", "").strip()
        yield ReadResult(
            TestResult(relative, relative, path, None, "failed"),
            "",
            error or "A hook of this file failed.",
        )


def split_error(error: str, tree: SourceTree, folder: str) -> tuple[str, list[tuple[str, int]]]:
    """Its message, and the frames that lie in the project, innermost first."""
    frames = (
        (os.path.normpath(os.path.join(folder, name)), int(line))
        for name, line in _FRAME.findall(error)
    )
    return re.split(r"(?m)^\s+at ", error, maxsplit=1)[0], [
        each for each in frames if tree.lists(each[0])
    ]
