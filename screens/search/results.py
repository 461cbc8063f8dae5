"""From what the user typed to rows of matches, grouped by file. It runs off the UI's thread."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from rich.text import Text

from workbench.core.diagnostics import Fault, Severity, ToolError
from workbench.core.paging import MOST_RESULTS
from workbench.core.rendering import relative
from workbench.core.response import Response
from workbench.screens.labels import Piece, Place, label, paragraphs, sign
from workbench.screens.rows import Row
from workbench.screens.viewer import Excerpt, Mark
from workbench.search.structural import languages
from workbench.search.structural.model import Reading, StructuralMatch, StructuralMatches
from workbench.search.text.model import TextMatch, TextMatches
from workbench.service.preferences import PastSearch
from workbench.service.workbench import Call, Workbench

Match = StructuralMatch | TextMatch

_SEVERITIES: dict[str | None, Severity] = {"error": "error", "warning": "warning"}


class Found(NamedTuple):
    rows: list[Row[Match]]
    readings: list[Text]


def search(workbench: Workbench, typed: PastSearch, call: Call) -> Response[Found]:
    try:
        tool, arguments = _request(typed)
    except ToolError as error:
        return Response.refusal(error)
    response: Response[StructuralMatches | TextMatches] = workbench.call(tool, arguments, call)
    found = None
    if (data := response.data) is not None:
        readings = data.parsed_as if isinstance(data, StructuralMatches) else []
        rows = list(_rows(data.matches or [], workbench.roots.cwd))
        found = Found(rows, list(_reading_lines(readings)))
    return Response(
        found,
        response.summary,
        response.diagnostics,
        [] if found and found.rows else response.suggestions,
        truncated=response.truncated,
        duration_ms=response.duration_ms,
    )


def _request(typed: PastSearch) -> tuple[str, dict[str, object]]:
    globs, path = typed.globs.split(), typed.path.strip()
    if typed.mode in ("text", "literal"):
        return "ripgrep", {
            "pattern": typed.query,
            "literal": typed.mode == "literal",
            "case_sensitive": typed.query != typed.query.lower(),
            "search_dir": path,
            "file_types": _within_language(globs, typed.language) or None,
            "max_results": MOST_RESULTS,
        }
    asked: dict[str, object] = {"paths": [path] if path else [], "maxResults": MOST_RESULTS}
    if typed.mode == "rule":
        globs = _within_language(globs, typed.language)
        return "ast_grep", asked | {"command": "scan", "inlineRules": typed.query, "globs": globs}
    language = typed.language.strip() or None
    return "ast_grep", asked | {"pattern": typed.query, "language": language, "globs": globs}


def _within_language(globs: list[str], name: str) -> list[str]:
    """A later glob wins, so the language's come first, and only where no glob selects files."""
    if not name.strip():
        return globs
    language = languages.language_named(name)
    if all(glob.startswith("!") for glob in globs):
        own = [f"*.{ext}" for ext, each in languages.BY_EXTENSION.items() if each == language]
        return own + globs
    raise ToolError(Fault.INVALID_ARGUMENT, "In this mode, give a language or a glob, not both.")


def _rows(matches: Sequence[Match], cwd: Path) -> Iterator[Row[Match]]:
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
            yield Row(key, partial(_match_line, match, width), match, place, depth=1)


def _file_title(path: str) -> Text:
    folder, slash, name = path.rpartition("/")
    return label((folder + slash, "path"), (name, "key"))


def _match_line(match: Match, width: int) -> Text:
    first, more, _ = match.text.lstrip().partition("\n")
    pieces: list[Piece] = [(f"{match.line:>{width}} ", "number")]
    if isinstance(match, StructuralMatch) and match.rule_id:
        pieces.append(sign(_SEVERITIES.get(match.severity, "info")))
    code = label(first[:400].rstrip(), (" …" if more else "", "muted"))
    if isinstance(match, TextMatch) and not match.text.startswith("…"):
        indent = len(match.text) - len(first) + 1
        code.stylize("match", max(0, match.column - indent), max(0, match.end_column - indent))
    return label(*pieces, code)


def excerpt_of(match: Match) -> Excerpt:
    place = Place(match.path, match.line, match.column)
    if isinstance(match, TextMatch):
        return Excerpt(place, [Mark(match.line, match.column, match.line, match.end_column)])
    marks = [Mark(match.line, match.column, match.end_line, match.end_column)]
    for r in match.capture_ranges.values():
        marks.append(Mark(r.line, r.column, r.end_line, r.end_column, "capture"))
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
