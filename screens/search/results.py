"""From what the user typed to rows of matches, grouped by file. It runs off the UI's thread."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, cast

from msgspec.structs import replace
from rich.text import Text

from workbench.core.diagnostics import Severity
from workbench.core.rendering import relative
from workbench.core.response import Response
from workbench.screens.labels import Piece, Place, label, paragraphs, sign
from workbench.screens.rows import Row
from workbench.screens.viewer import Excerpt, MarkedRange
from workbench.service.preferences import PastSearch
from workbench.service.searching import (
    Match,
    Reading,
    Searcher,
    SourceLine,
    StructuralMatch,
    StructuralMatches,
    TextMatch,
)
from workbench.service.workbench import Call, Workbench

MAX_LEAD_WIDTH = 32

_SEVERITIES: dict[str | None, Severity] = {"error": "error", "warning": "warning"}


class SearchRows(NamedTuple):
    rows: list[Row[Match]]
    readings: list[Text]


def search(workbench: Workbench, typed: PastSearch, call: Call) -> Response[SearchRows]:
    searcher = Searcher(workbench)
    response = searcher.search(typed, call)
    found = None
    if (data := response.data) is not None:
        readings = data.parsed_as if isinstance(data, StructuralMatches) else []
        matches = data.matches or []
        lines = iter(searcher.first_lines(matches, call))
        rows = list(_rows(matches, lines, workbench.roots.cwd))
        found = SearchRows(rows, list(_reading_lines(readings)))
    suggestions = [] if found and found.rows else response.suggestions
    return replace(cast(Response[SearchRows], response), data=found, suggestions=suggestions)


def _rows(matches: Sequence[Match], lines: Iterator[SourceLine], cwd: Path) -> Iterator[Row[Match]]:
    for path, group in groupby(matches, lambda match: match.path):
        own = list(group)
        title = partial(_file_title, relative(path, cwd))
        yield Row(
            path, title, None, Place(path, own[0].line), (str(len(own)), "muted"), fold="open"
        )
        seen: Counter[str] = Counter()
        width = len(str(own[-1].line))
        for match in own:
            seen[match.text] += 1
            place = Place(path, match.line, match.column)
            key = (path, match.text, seen[match.text])
            yield Row(key, partial(_match_line, match, next(lines), width), match, place, depth=1)


def _file_title(path: str) -> Text:
    folder, slash, name = path.rpartition("/")
    return label((folder + slash, "path"), (name, "key"))


def _match_line(match: Match, line: SourceLine, width: int) -> Text:
    pieces: list[Piece] = [(f"{match.line:>{width}} ", "number")]
    if isinstance(match, StructuralMatch) and match.rule_id:
        pieces.append(sign(_SEVERITIES.get(match.severity, "info")))
    if len(line.before) > MAX_LEAD_WIDTH:
        pieces += [("…", "muted"), line.before[1 - MAX_LEAD_WIDTH :]]
    else:
        pieces.append(line.before)
    more = ("" if line.is_whole_match else " …", "muted")
    return label(*pieces, (line.matched, "match"), line.after.rstrip(), more)


def excerpt_of(match: Match) -> Excerpt:
    place = Place(match.path, match.line, match.column)
    if isinstance(match, TextMatch):
        return Excerpt(place, [MarkedRange(match.line, match.column, match.line, match.end_column)])
    marks = [MarkedRange(match.line, match.column, match.end_line, match.end_column)]
    for r in match.capture_ranges.values():
        marks.append(MarkedRange(r.line, r.column, r.end_line, r.end_column, "capture"))
    captures = [
        label((f"${name}", "info"), " ", " ".join(value[:200].split())[:40])
        for name, value in match.captures.items()
    ]
    remark = paragraphs(f"{match.rule_id}: {match.message}", "warning") if match.message else []
    return Excerpt(place, marks, (match.line, match.end_line), label("  ").join(captures), remark)


def _reading_lines(readings: Sequence[Reading]) -> Iterator[Text]:
    for reading in readings:
        yield label(("As ", "muted"), (reading.language, "heading"))
        yield from paragraphs(reading.problem, "error") if reading.problem else ()
        yield from paragraphs(reading.tree)
        yield label()
