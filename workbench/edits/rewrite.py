"""`rewrite`: a structural search with a replacement."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

from msgspec import Meta, field

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.paging import MAX_RESULTS
from workbench.core.response import Response
from workbench.core.text import around, count, some
from workbench.core.tool import Context, Params, Tool
from workbench.edits.apply import Apply, EditResult, carry_out, render
from workbench.edits.plan import Plan, Splice, source_of, spliced
from workbench.edits.rewrite_template import VARIABLE, FileRewriter
from workbench.search import answers
from workbench.search.structural.languages import PROSE
from workbench.search.structural.model import StructuralMatch, StructuralParams
from workbench.search.structural.tool import AST_GREP


class RewriteParams(Params, kw_only=True):
    pattern: Annotated[str, Meta(min_length=1)]
    replacement: Annotated[str, Meta(max_length=answers.MAX_PATTERN_LENGTH)]
    language: str | None = None
    paths: list[str] = field(default_factory=list)
    globs: list[str] = field(default_factory=list)
    apply: Apply = False


def plan_rewrite(context: Context, params: RewriteParams) -> Plan:
    """The search finds the files and judges the pattern, exactly as `ast_grep` would."""
    _require_known_variables(params)
    search = StructuralParams(
        pattern=params.pattern,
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
    for name, own in groupby(matches, lambda match: match.path):
        context.cancel.check()
        source = source_of(path := Path(name))
        rewriter = FileRewriter(path, source, params.pattern, params.replacement)
        splices, warnings = _outermost(rewriter, list(own))
        files.append(spliced(path, source, splices))
        notes += warnings
    return Plan(title, files, tuple(notes))


def _require_known_variables(params: RewriteParams) -> None:
    """Nothing would stand in the place of one that the pattern lacks."""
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


def _outermost(
    rewriter: FileRewriter, matches: list[StructuralMatch]
) -> tuple[list[Splice], list[Diagnostic]]:
    """The search gives a match before those inside it."""
    splices: list[Splice] = []
    notes, path, lossy = [], matches[0].path, []
    for match in matches:
        if not splices or rewriter.span(match)[0] >= splices[-1].end:
            splices.append(rewriter.splice(match))
            if splices[-1].replacement and (words := rewriter.dropped_words(match)):
                lossy.append((match.line, words))
    if lossy:
        line, words = lossy[0]
        others = f" It does so at {count(len(lossy) - 1, 'more place')} here." if lossy[1:] else ""
        message = (
            f"The rewrite drops text that the pattern does not name: {some(words, 8)}.{others} "
            "Capture it, or put it back by hand."
        )
        notes.append(Diagnostic("TEXT_DROPPED", "warning", message, path, line))
    if nested := len(matches) - len(splices):
        message = (
            f"{count(nested, 'match lies', 'matches lie')} inside another, and only the outer "
            "one is rewritten. Run the rewrite again for the rest."
        )
        notes.append(Diagnostic("NESTED_MATCHES", "warning", message, path))
    return splices, notes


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
