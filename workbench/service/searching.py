"""What the Search pane may ask."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.paging import MAX_RESULTS
from workbench.core.response import Response
from workbench.search.structural import languages
from workbench.search.structural.model import Reading, StructuralMatch, StructuralMatches
from workbench.search.text.model import TextMatch, TextMatches
from workbench.service.preferences import PastSearch
from workbench.service.preview import read_lines
from workbench.service.workbench import Call, Workbench

__all__ = ["Reading", "StructuralMatch", "StructuralMatches", "TextMatch"]

Match = StructuralMatch | TextMatch


MAX_LINE_PART = 300


class SourceLine(NamedTuple):
    before: str
    matched: str
    after: str
    is_whole_match: bool


class Searcher:
    def __init__(self, workbench: Workbench) -> None:
        self._workbench = workbench

    def search(self, typed: PastSearch, call: Call) -> Response[StructuralMatches | TextMatches]:
        try:
            tool, arguments = _request(typed)
        except ToolError as error:
            return Response.refusal(error)
        return self._workbench.call(tool, arguments, call)

    def first_lines(self, matches: Sequence[Match], call: Call) -> list[SourceLine]:
        """The line on which each match starts, cut around it where it is long."""
        lines = []
        for path, group in groupby(matches, lambda match: match.path):
            own = list(group)
            is_whole = all(isinstance(m, TextMatch) and not m.text.startswith("…") for m in own)
            source = [] if is_whole else read_lines(self._workbench, path, call).data or []
            for match in own:
                if is_whole:
                    text, column = match.text, match.column
                elif match.line <= len(source):
                    text, column = source[match.line - 1], match.column
                else:
                    text, column = match.text.partition("\n")[0], 1
                is_one_line = isinstance(match, TextMatch) or match.end_line == match.line
                length = match.end_column - match.column if is_one_line else len(text)
                lead, start = text[max(0, column - 1 - MAX_LINE_PART) : column - 1], column - 1
                rest = text[start : start + MAX_LINE_PART]
                lines.append(SourceLine(lead.lstrip(), rest[:length], rest[length:], is_one_line))
        return lines


def _request(typed: PastSearch) -> tuple[str, dict[str, object]]:
    globs, path = typed.globs.split(), typed.path.strip()
    if typed.mode in ("text", "literal"):
        return "ripgrep", {
            "pattern": typed.query,
            "literal": typed.mode == "literal",
            "case_sensitive": typed.query != typed.query.lower(),
            "search_dir": path,
            "file_types": _within_language(globs, typed.language) or None,
            "max_results": MAX_RESULTS,
        }
    asked: dict[str, object] = {"paths": [path] if path else [], "maxResults": MAX_RESULTS}
    if typed.mode == "rule":
        globs = _within_language(globs, typed.language)
        return "ast_grep", asked | {"command": "scan", "inlineRules": typed.query, "globs": globs}
    return "ast_grep", asked | pattern_arguments(typed)


def pattern_arguments(typed: PastSearch) -> dict[str, object]:
    globs, language = typed.globs.split(), typed.language.strip() or None
    prose = [f"*.{ext}" for ext, name in languages.BY_EXTENSION.items() if name == languages.PROSE]
    is_asked_for = language or languages.language_of(typed.path.strip())
    if not is_asked_for and all(glob.startswith("!") for glob in globs):
        # A pattern for code matches the punctuation of prose by chance.
        globs += [f"!{glob}" for glob in prose]
    return {"pattern": typed.query, "language": language, "globs": globs}


def _within_language(globs: list[str], name: str) -> list[str]:
    """A later glob wins, so the language's come first, and only where no glob selects files."""
    if not name.strip():
        return globs
    language = languages.language_named(name)
    if all(glob.startswith("!") for glob in globs):
        own = [f"*.{ext}" for ext, each in languages.BY_EXTENSION.items() if each == language]
        return own + globs
    raise ToolError(Fault.INVALID_ARGUMENT, "In this mode, give a language or a glob, not both.")
