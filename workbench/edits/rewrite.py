"""`rewrite`: a structural search with a replacement."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, field

from workbench.core import process
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.paging import MAX_RESULTS
from workbench.core.response import Response
from workbench.core.text import around, count
from workbench.core.tool import Context, Params, Tool
from workbench.edits.apply import Apply, EditResult, carry_out, render
from workbench.edits.plan import Plan, Splice, source_of, spliced
from workbench.edits.writing import changed_since_plan
from workbench.search import answers
from workbench.search.structural import program
from workbench.search.structural.languages import PROSE, language_named
from workbench.search.structural.model import StructuralParams
from workbench.search.structural.sgconfig import load_sgconfig
from workbench.search.structural.tool import AST_GREP

_VARIABLE = re.compile(r"\$+([A-Z_][A-Z0-9_]*)")


class RewriteParams(Params, kw_only=True):
    pattern: Annotated[str, Meta(min_length=1)]
    replacement: Annotated[str, Meta(max_length=answers.MAX_PATTERN_LENGTH)]
    language: str | None = None
    paths: list[str] = field(default_factory=list)
    globs: list[str] = field(default_factory=list)
    apply: Apply = False


class _Offsets(msgspec.Struct):
    start: int
    end: int


class _MatchRange(msgspec.Struct, rename="camel"):
    byte_offset: _Offsets


class _Fix(msgspec.Struct, rename="camel"):
    file: str
    text: str
    range: _MatchRange
    replacement: str
    replacement_offsets: _Offsets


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
    sources = {path: source_of(Path(path)) for path in {match.path for match in matches}}
    fixes: dict[str, list[_Fix]] = {}
    for fix in _fixes(context, params, sorted(sources)):
        fixes.setdefault(fix.file, []).append(fix)
    files = []
    for path, source in sources.items():
        splices, nested = _outermost(Path(path), source, fixes.get(path, []))
        files.append(spliced(Path(path), source, splices))
        if nested:
            message = (
                f"{count(nested, 'match lies', 'matches lie')} inside another, and only the outer "
                "one is rewritten. Run the rewrite again for the rest."
            )
            notes.append(Diagnostic("NESTED_MATCHES", "warning", message, path))
    return Plan(title, files, tuple(notes))


def _require_known_variables(params: RewriteParams) -> None:
    """ast-grep would silently put nothing in the place of one that the pattern lacks."""
    captured = {name for name in _VARIABLE.findall(params.pattern) if not name.startswith("_")}
    for used in _VARIABLE.finditer(params.replacement):
        if used[1] not in captured:
            message = f"The replacement uses {used[0]}, which the pattern does not capture."
            raise ToolError(Fault.INVALID_ARGUMENT, message)
        if used[0] not in {each[0] for each in _VARIABLE.finditer(params.pattern)}:
            message = f"The replacement uses {used[0]}. Give it as many $ as it has in the pattern."
            raise ToolError(Fault.INVALID_ARGUMENT, message)
    if "$$$" in _VARIABLE.sub("", params.replacement):
        message = "A bare $$$ captures nothing. Name it in both, as in $$$ARGS."
        raise ToolError(Fault.INVALID_ARGUMENT, message)


def _fixes(context: Context, params: RewriteParams, paths: Sequence[str]) -> Iterator[_Fix]:
    seconds = context.config.ast_grep.timeout_seconds
    ast_grep = program.AstGrep(context, load_sgconfig(context.roots, None).config, seconds)
    arguments = ["run", f"--pattern={params.pattern}", f"--rewrite={params.replacement}"]
    arguments += [f"--lang={language_named(params.language)}"] if params.language else []
    for batch in process.argument_batches(paths):
        lines: list[bytes] = []
        try:
            finished = ast_grep.call([*arguments, "--json=stream"], batch, on_lines=lines.extend)
        except program.OutOfTimeError:
            message = f"The rewrite took over {seconds:g} s. Rewrite one folder at a time."
            raise ToolError(Fault.TIMEOUT, message) from None
        if program.failed(finished):
            message = f"ast-grep refused the rewrite: {program.complaint(finished.stderr)}."
            raise ToolError(Fault.INVALID_ARGUMENT, message)
        yield from (msgspec.json.decode(line, type=_Fix) for line in lines)


def _outermost(path: Path, source: bytes, fixes: list[_Fix]) -> tuple[list[Splice], int]:
    """With the number of matches that lie inside those."""
    splices: list[Splice] = []
    for fix in sorted(fixes, key=lambda f: (f.range.byte_offset.start, -f.range.byte_offset.end)):
        matched, replaced = fix.range.byte_offset, fix.replacement_offsets
        if source[matched.start : matched.end] != fix.text.encode():
            raise changed_since_plan(path)
        if not splices or replaced.start >= splices[-1].end:
            replacement = fix.replacement.encode()
            # In a file with CRLF, a node that runs to the end of its line takes the CR in.
            keeps_cr = source[replaced.end - 1 : replaced.end + 1] == b"\r\n"
            end = replaced.end - keeps_cr
            splices.append(Splice(replaced.start, end, replacement.removesuffix(b"\r" * keeps_cr)))
    return splices, len(fixes) - len(splices)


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
