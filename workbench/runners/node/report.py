"""A test file's results, in the form that the watchers of all the runners report."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import msgspec

from workbench.proof.assessment import plain
from workbench.proof.results import TestOutcome, TestResult
from workbench.proof.source_tree import SourceTree

TITLE_SEPARATOR = " > "
_OUTCOMES: dict[str, TestOutcome] = {"passed": "passed", "failed": "failed"}
_FRAME = re.compile(r"^\s*at (?:.*? \()?(file://)?([^()\n]+?):(\d+):\d+\)?(?: \{)?$", re.M)


class ReportedCase(msgspec.Struct):
    titles: list[str]
    """Those of its groups, then its own."""
    status: str
    """Besides the runners' words, "declined" is a skip by the test itself, and "left out" one by
    the runner."""
    line: int | None = None
    error: str = ""


class ReportedFile(msgspec.Struct):
    path: str
    cases: list[ReportedCase] = []
    error: str = ""
    """What failed outside its tests."""


class ReadResult(NamedTuple):
    result: TestResult
    title: str
    """Its own, without its groups'. Empty for a file that failed outside its tests."""
    error: str
    status: str = "failed"
    repeat: int = 0
    """How many tests of the same name came before it in its file."""


def name_from(titles: Sequence[str]) -> str:
    return TITLE_SEPARATOR.join([*filter(None, titles[:-1]), *titles[-1:]])


def read_file(file: ReportedFile, relative: str) -> Iterator[ReadResult]:
    seen = Counter[str]()
    for case in file.cases:
        name = name_from(case.titles)
        test_id = f"{relative}::{name}" + (f"\t{seen[name] + 1}" if seen[name] else "")
        result = TestResult(
            test_id, name, file.path, case.line, _OUTCOMES.get(case.status, "skipped")
        )
        yield ReadResult(result, case.titles[-1], plain(case.error), case.status, seen[name])
        seen[name] += 1
    if file.error:
        error = plain(file.error).replace("● Test suite failed to run", "").strip()
        yield ReadResult(TestResult(relative, relative, file.path, None, "failed"), "", error)


def split_error(error: str, tree: SourceTree, folder: str) -> tuple[str, list[tuple[str, int]]]:
    """Its messages, and the frames that lie in the project, innermost first."""
    frames = (
        (os.path.normpath(os.path.join(folder, unquote(name) if is_url else name)), int(line))
        for is_url, name, line in _FRAME.findall(error)
    )
    return re.sub(r"(?m)^[ \t]+at .*", "", error), [each for each in frames if tree.lists(each[0])]
