"""What the Search pane may ask."""

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.paging import MAX_RESULTS
from workbench.core.response import Response
from workbench.search.structural import languages
from workbench.search.structural.model import Reading, StructuralMatch, StructuralMatches
from workbench.search.text.model import TextMatch, TextMatches
from workbench.service.preferences import PastSearch
from workbench.service.workbench import Call, Workbench

__all__ = ["Match", "Reading", "Searcher", "StructuralMatch", "StructuralMatches", "TextMatch"]

Match = StructuralMatch | TextMatch


class Searcher:
    def __init__(self, workbench: Workbench) -> None:
        self._workbench = workbench

    def search(self, typed: PastSearch, call: Call) -> Response[StructuralMatches | TextMatches]:
        try:
            tool, arguments = _request(typed)
        except ToolError as error:
            return Response.refusal(error)
        return self._workbench.call(tool, arguments, call)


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
