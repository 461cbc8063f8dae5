"""The list of problems, and below them the tree of projects, files and tests."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, get_args

from rich.text import Text

from workbench.core.diagnostics import Diagnostic, Severity
from workbench.screens.labels import Piece, Place, headline, label, sign
from workbench.screens.rows import Row
from workbench.service.testing import (
    ProjectTests,
    RunOrder,
    TestFailure,
    TestResult,
    failed_test_of,
)

MAX_UNFOLDED_TESTS = 30
MAX_PLACE_WIDTH = 14

OUTCOMES: dict[str, tuple[str, str]] = {
    "failed": ("✗", "error"),
    "not run": ("!", "warning"),
    "skipped": ("○", "muted"),
    "passed": ("✓", "good"),
}
"""The gravest first."""
_RANKS = {outcome: rank for rank, outcome in enumerate(OUTCOMES)}


class TestPick(NamedTuple):
    """What a row stands for. `order` runs it."""

    order: RunOrder | None = None
    result: TestResult | None = None
    failure: TestFailure | None = None
    finding: Diagnostic | None = None


def finding_rows(diagnostics: Iterable[Diagnostic], edited: Container[str]) -> list[Row[TestPick]]:
    """Those in a file that was `edited` since are dimmed, for they may be mended."""
    distinct: dict[Hashable, Diagnostic] = {}
    for each in diagnostics:
        about = failed_test_of(each) or each.message
        distinct.setdefault((each.code, each.path, each.line, about), each)
    rows = []
    for key, found in sorted(distinct.items(), key=lambda entry: _urgency(entry[1])):
        place = Place(found.path, found.line or 1, found.column or 1) if found.path else None
        where = f"{os.path.basename(place.path)}:{place.line}" if place and found.line else ""
        where = where if len(where) <= MAX_PLACE_WIDTH else f"…{where[1 - MAX_PLACE_WIDTH :]}"
        text = headline(found)
        if test := failed_test_of(found):
            text = label(sign(found.severity), f"{test} failed")
        if found.line and found.path in edited:
            text, where = label((f"? {text.plain[2:]}", "muted")), "edited"
        rows.append(Row(key, text, TestPick(finding=found), place, (where, "muted")))
    return rows


def _urgency(found: Diagnostic) -> tuple[int, bool]:
    """Errors first, and of those the ones that point at a line."""
    return get_args(Severity).index(found.severity), not found.line


def tree_rows(
    projects: Sequence[ProjectTests], shorten: Callable[[str], str]
) -> Iterator[Row[TestPick]]:
    for project in projects:
        order, name = RunOrder(project.path, project.runner), shorten(project.path)
        name = os.path.basename(project.path) if name == "." else name
        outcomes = Counter[str](result.outcome for result in project.results)
        title = label((name, "key"), (f" {project.runner}", "muted"))
        if projects[1:]:
            title = label(title, (f", {project.verdict}", "muted"))
        yield Row(order, title, TestPick(order), aside=tally(outcomes), fold="open")
        files = defaultdict(list)
        for result in project.results:
            files[result.path].append(result)
        worst = {path: min(_RANKS[r.outcome] for r in own) for path, own in files.items()}
        for path in sorted(files, key=lambda path: (min(worst[path], _RANKS["skipped"]), path)):
            is_open = worst[path] < _RANKS["skipped"] or len(project.results) <= MAX_UNFOLDED_TESTS
            yield from _file_rows(project, path, files[path], is_open)


def is_an_error(row: Row[TestPick]) -> bool:
    pick = row.value or TestPick()
    return bool(pick.failure or (pick.finding and pick.finding.severity == "error"))


def order_of(pick: TestPick | None, rows: Sequence[Row[TestPick]]) -> RunOrder | None:
    """What runs a row. The finding about a failed test runs that test."""
    if pick and pick.finding and (test := failed_test_of(pick.finding)):
        picks = (row.value for row in rows if row.value)
        orders = {p.failure.path: p.order for p in picks if p.failure and p.failure.name == test}
        return orders.get(pick.finding.path or "") or next(iter(orders.values()), None)
    return pick.order if pick else None


def tally(outcomes: Counter[str]) -> Text:
    present = ((outcomes[name], *look) for name, look in OUTCOMES.items() if outcomes[name])
    return label(" ").join(label((f"{mark}{number:,}", style)) for number, mark, style in present)


def _file_rows(
    project: ProjectTests, path: str, results: list[TestResult], is_open: bool
) -> Iterator[Row[TestPick]]:
    name = os.path.relpath(path, project.path) if path else "other tests"
    order, outcomes = RunOrder(path or project.path, project.runner), Counter[str]()
    outcomes.update(result.outcome for result in results)
    place = Place(path) if path else None
    title, aside = partial(_file_title, name), partial(tally, outcomes)
    row = Row((order, "file"), title, TestPick(order), place, aside, depth=1)
    row.fold, row.words = "open" if is_open else "closed", name
    yield row
    for result in sorted(results, key=lambda r: (min(_RANKS[r.outcome], 2), r.line or 0, r.name)):
        failure = project.failures.get(result.id) if result.outcome == "failed" else None
        where = failure or result
        yield Row(
            (project.path, project.runner, result.id),
            partial(_test_text, result),
            TestPick(RunOrder(project.path, project.runner, ids=(result.id,)), result, failure),
            Place(where.path, where.line or 1) if where.path else None,
            depth=2,
            words=f"{result.name} {result.outcome}",
        )


def _file_title(name: str) -> Text:
    folder, _, file = name.rpartition("/")
    return label((file, "path"), (f" {folder}", "muted"))


def _test_text(result: TestResult) -> Text:
    mark, style = OUTCOMES[result.outcome]
    why: Piece = (f"  {result.detail}" if result.detail else "", "muted")
    return label((f"{mark} ", style), result.name, why)
