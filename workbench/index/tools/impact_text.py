"""An impact as text: every row for a terminal, and the gist for a model."""

from collections.abc import Iterator
from itertools import groupby

from workbench.core.rendering import Line, Span, place
from workbench.index.tools.impact import Impact, ImpactParams, Touched

MAX_SHOWN_SYMBOLS = 25
MAX_SHOWN_TEST_FILES = 20
MAX_NAMED_TESTS = 3
MAX_LIKELIEST = 20
MAX_LIKELIEST_FILES = 5


def render(result: Impact) -> Iterator[Line]:
    lists = {"changed": result.changed, "affected": result.affected, "tests": result.tests}
    for title, items in lists.items():
        yield from _heading(result, title)
        for item in items[:MAX_LIKELIEST] if result.suite_size and title == "tests" else items:
            chain = f" -> {' -> '.join(reversed(item.via))}" if item.via else ""
            name = Span(item.qualified_name, "name")
            where = place(item.path, item.line, item.column)
            yield [*where, ": ", name, Span(chain + _mark(item), "dim")]
    yield from _test_files(result, len(result.test_files))


def condense(result: Impact, params: ImpactParams) -> Iterator[Line]:
    if params.is_paged:
        yield from render(result)
        return
    for title, items in (("changed", result.changed), ("affected", result.affected)):
        yield from _heading(result, title)
        by_file = sorted(items[:MAX_SHOWN_SYMBOLS], key=lambda item: item.path)
        for path, group in groupby(by_file, lambda item: item.path):
            names = (f"{item.line} {item.qualified_name}{_mark(item)}" for item in group)
            yield [Span(path, "path"), f": {', '.join(names)}"]
        if (rest := result.totals[title] - len(by_file)) > 0:
            yield f"and {rest:,} more; `maxResults` lists them with their chains"
    if result.suite_size:
        yield f"likeliest tests: {', '.join(t.name for t in result.tests[:MAX_NAMED_TESTS])}"
    yield from _test_files(result, MAX_SHOWN_TEST_FILES)


def _heading(result: Impact, title: str) -> Iterator[Line]:
    if result.totals[title]:
        yield [Span(f"{title} ({result.totals[title]:,})", "info")]


def _mark(item: Touched) -> str:
    note = item.change or (item.confidence if item.confidence != "resolved" else "")
    return f" ({note})" if note else ""


def _test_files(result: Impact, most: int) -> Iterator[Line]:
    if result.suite_size:
        most = MAX_LIKELIEST_FILES
        yield (
            f"This is most of the suite ({result.totals['tests']:,} of {result.suite_size:,} "
            "tests), so only the likeliest are shown."
        )
    if total := result.totals["testFiles"]:
        yield [Span(f"test files ({total:,})", "info")]
    for file in result.test_files[:most]:
        surest = [
            t.name for t in result.tests if (t.path, t.confidence) == (file.path, file.confidence)
        ]
        named = f" ({', '.join(surest)})" if len(surest) == file.surest <= MAX_NAMED_TESTS else ""
        others = f", {file.tests - file.surest} less sure" if file.tests > file.surest else ""
        yield [Span(file.path, "path"), f": {file.surest} {file.confidence}{named}{others}"]
    if (rest := total - len(result.test_files[:most])) > 0:
        yield f"and {rest:,} more; `maxResults` lists them"
    yield from (f"run: {command}" for command in result.test_commands)
