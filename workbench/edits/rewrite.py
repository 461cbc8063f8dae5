"""`rewrite`: a structural search with a replacement."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.paging import MAX_RESULTS
from workbench.core.response import Response
from workbench.core.text import around, count, some
from workbench.core.tool import Context, Params, Tool
from workbench.edits.apply import Apply, EditResult, carry_out, render
from workbench.edits.plan import Plan, Splice, source_of, spliced
from workbench.edits.rewrite_brackets import Bracketing, Replacement
from workbench.edits.rewrite_template import VARIABLE, FileRewriter
from workbench.search import answers
from workbench.search.structural.languages import LENIENT, PROSE, language_of
from workbench.search.structural.model import StructuralMatch, StructuralParams
from workbench.search.structural.tool import AST_GREP

if TYPE_CHECKING:
    from tree_sitter import Node

_WILDCARD = re.compile(r"(\$+)_[A-Z0-9_]*\b|(\$\$\$)(?![\w$])")


class LeftCode(StrEnum):
    """Why a match was not rewritten."""

    MATCH_LEFT = "MATCH_LEFT"
    TEXT_DROPPED = "TEXT_DROPPED"


class RewriteParams(Params, kw_only=True):
    pattern: Annotated[str, Meta(min_length=1)]
    replacement: Annotated[str, Meta(max_length=answers.MAX_PATTERN_LENGTH)]
    language: str | None = None
    paths: list[str] = []
    globs: list[str] = []
    apply: Apply = False


def plan_rewrite(context: Context, params: RewriteParams) -> Plan:
    """The search finds the files and judges the pattern, exactly as `ast_grep` would."""
    _require_known_variables(params)
    pattern = _with_wildcards_named(params.pattern)
    search = StructuralParams(
        pattern=pattern,
        language=params.language,
        paths=params.paths,
        globs=params.globs,
        max_results=MAX_RESULTS,
    )
    found = AST_GREP.run(context, search)
    title = f"Rewrite {around(' '.join(params.pattern.split()), 1, width=60)}"
    notes = found.diagnostics
    if not (found.ok and found.data):
        return Plan(title, [], tuple(notes))
    if found.data.total > MAX_RESULTS or found.data.total_is_lower_bound:
        message = f"The pattern has over {MAX_RESULTS:,} matches. Rewrite one folder at a time."
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    # Markdown matches by chance, so it is rewritten only when it is the language asked for.
    matches = (each for each in found.data.matches if params.language or each.language != PROSE)
    files = []
    for name, own in itertools.groupby(matches, lambda match: match.path):
        context.cancel.check()
        source = source_of(path := Path(name))
        splices, warnings = _rewrite_file(path, source, list(own), pattern, params.replacement)
        files.append(spliced(path, source, splices))
        notes += warnings
    return Plan(title, files, tuple(notes))


def _require_known_variables(params: RewriteParams) -> None:
    """Refuse a replacement with a variable that the pattern lacks."""
    captured = {name for name in VARIABLE.findall(params.pattern) if not name.startswith("_")}
    for used in VARIABLE.finditer(params.replacement):
        if used[1] not in captured:
            message = f"The replacement uses {used[0]}, which the pattern does not capture."
            raise ToolError(Fault.INVALID_ARGUMENT, message)
        if used[0] not in {each[0] for each in VARIABLE.finditer(params.pattern)}:
            message = f"The replacement uses {used[0]}. Give it as many $ as it has in the pattern."
            raise ToolError(Fault.INVALID_ARGUMENT, message)
    if "$$$" in VARIABLE.sub("", params.replacement):
        message = "A bare $$$ captures nothing. Name it in both, as in $$$ARGS."
        raise ToolError(Fault.INVALID_ARGUMENT, message)


def _with_wildcards_named(pattern: str) -> str:
    """Turn `$_` and `$$$` into captures, so that what they match is told from what nothing does."""
    numbers = itertools.count()
    return _WILDCARD.sub(lambda found: f"{found[1] or found[2]}ANY_{next(numbers)}_", pattern)


def _rewrite_file(
    path: Path, source: bytes, matches: list[StructuralMatch], pattern: str, replacement: str
) -> tuple[list[Splice], list[Diagnostic]]:
    """The search gives a match before those inside it."""
    language = matches[0].language
    parse = partial(_parse, language, language_of(str(path)) == "html" != language)
    rewriter = FileRewriter(path, source, pattern, replacement, parse)
    taken: dict[Replacement, StructuralMatch] = {}
    left: defaultdict[tuple[LeftCode, str], list[int]] = defaultdict(list)
    reached = nested = 0
    for match in matches:
        if rewriter.span(match)[0] < reached:
            nested += 1
            continue
        new = rewriter.replacement(match)
        if obstacle := _obstacle(rewriter, match):
            left[obstacle].append(match.line)
        else:
            taken[new], reached = match, new.end
    # In data and prose, a replacement is free to give its surroundings another shape.
    if language not in LENIENT or language in ("bash", "hcl"):
        bracketing = Bracketing(source, parse, language)
        while taken and (torn := bracketing.fit(list(taken))):
            why = "the new code would group with what is around it, and brackets do not help"
            left[LeftCode.MATCH_LEFT, why] += (taken.pop(each).line for each in torn)
    return [each.splice() for each in taken], list(_warnings(str(path), left, nested))


def _parse(language: str, is_in_html: bool, source: bytes) -> "Node":
    from workbench.languages.parser import parse

    if is_in_html:
        # Only the scripts and styles stay, each at its offset.
        markup = rb"(?is)(?:\A|</(?:script|style)).*?(?:<(?:script|style)\b[^>]*>?|\Z)"
        source = re.sub(markup, lambda found: b"\n" * len(found[0]), source)
    return parse(language, source).root_node


def _obstacle(rewriter: FileRewriter, match: StructuralMatch) -> tuple[LeftCode, str] | None:
    """The code and the reason for leaving a match as it is."""
    if unbound := rewriter.unbound_variables(match):
        return LeftCode.MATCH_LEFT, f"the pattern bound nothing to {some(unbound, 8)}"
    if rewriter.is_misread(match):
        return LeftCode.MATCH_LEFT, "the parser groups this code otherwise than the language does"
    if rewriter.dropped_comments(match):
        return LeftCode.TEXT_DROPPED, "the rewrite would drop a comment"
    if words := rewriter.dropped_words(match):
        return LeftCode.TEXT_DROPPED, f"the rewrite would drop unnamed code: {some(words, 8)}"
    return None


def _warnings(
    path: str, left: dict[tuple[LeftCode, str], list[int]], nested: int
) -> Iterator[Diagnostic]:
    for (code, why), lines in left.items():
        others = f" So is the match on line {', '.join(map(str, lines[1:]))}." if lines[1:] else ""
        message = f"This match is left as it is, since {why}.{others} Edit it by hand."
        yield Diagnostic(code.value, "warning", message, path, lines[0])
    if nested:
        message = (
            f"{count(nested, 'match lies', 'matches lie')} inside another, and only the outer "
            "one is rewritten. Run the rewrite again for the rest."
        )
        yield Diagnostic("NESTED_MATCHES", "warning", message, path)


def _rewrite(context: Context, params: RewriteParams) -> Response[EditResult]:
    return carry_out(context, plan_rewrite(context, params), apply=params.apply)


REWRITE = Tool(
    name="rewrite",
    description="Replace code by syntax in many files: `old($A, $$$R)` to `new($A, $$$R)`. Prefer "
    "it to sed or a script. It keeps line ends, refuses a syntax error and writes all or nothing.",
    params=RewriteParams,
    result=EditResult,
    run=_rewrite,
    render=render,
    lane="ordered",
    read_only=False,
    unavailable=AST_GREP.unavailable,
)
