"""`ast_grep`: search by syntax, or scan with rules."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial

from workbench.core import process
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.response import Response
from workbench.core.roots import Roots, Scope
from workbench.core.text import count
from workbench.core.tool import Context, Tool
from workbench.search import answers
from workbench.search.ignore_guard import guarded
from workbench.search.structural import program
from workbench.search.structural.collector import MAX_RAW_BYTES, Collector
from workbench.search.structural.execution import AstGrepRun, commonest_languages
from workbench.search.structural.languages import PROSE
from workbench.search.structural.listing import FileLister, Listed
from workbench.search.structural.listing_cache import ListingCache
from workbench.search.structural.matches import add_surroundings
from workbench.search.structural.model import Reading, StructuralMatches, StructuralParams
from workbench.search.structural.query import PatternQuery, Query
from workbench.search.structural.rendering import render
from workbench.search.structural.rules import RuleQuery
from workbench.search.structural.sgconfig import SgConfig, load_sgconfig, without_at


def _answer(context: Context, params: StructuralParams) -> Response[StructuralMatches]:
    if problem := params.problem():
        raise ToolError(Fault.INVALID_ARGUMENT, problem)
    scopes = _scopes(context.roots, params.paths)
    with ExitStack() as guard:
        guarded_context = guard.enter_context(guarded(context, scopes.values()))
        return _search(guarded_context, params, scopes, once_listed=guard.close)


def _search(
    context: Context,
    params: StructuralParams,
    scopes: dict[str, Scope],
    once_listed: Callable[[], None],
) -> Response[StructuralMatches]:
    roots, scanning = context.roots, params.command == "scan"
    sgconfig = load_sgconfig(roots, params.config)
    seconds = (params.timeout_ms or 0) / 1000 or context.config.ast_grep.timeout_seconds
    ast_grep = program.AstGrep(context, sgconfig.config, seconds)
    wanted = params.offset + params.max_results
    collector = Collector(roots.cwd, wanted, rules=scanning, keep_raw=params.include_raw)
    execution = AstGrepRun(ast_grep, collector)
    readings: list[Reading] = []
    commands = []
    try:
        query: Query = (
            RuleQuery(ast_grep, roots, sgconfig, params)
            if scanning
            else PatternQuery(ast_grep, params)
        )
        commands.append(_as_typed(query, params, list(scopes)))
        list_files = partial(_list, ast_grep, sgconfig, params.globs, scopes, query)
        is_whole_project = list(scopes) == ["."] and roots.cwd == roots.project
        if context.long_lived and is_whole_project and not (params.globs or sgconfig.config):
            key = (roots.cwd, tuple(query.languages or ()))
            files, unreadable = context.resources.get(ListingCache).get(key, roots.cwd, list_files)
        else:
            files, unreadable = list_files([])
        execution.skipped |= unreadable
        once_listed()
        execution.run(query, files)
        matched = {files[name].languages[0] for name in collector.per_file if name in files}
        readings, notes = query.review(commonest_languages(files), matched)
        if not files:
            notes.append(answers.no_files_warning("the language, the globs"))
    except program.OutOfTimeError:
        execution.stopped_early = True
        notes = [answers.timeout_fault(seconds, "`timeoutMs`")]
    if sgconfig.custom_languages and not params.language:
        message = (
            f"Files in {', '.join(sgconfig.custom_languages)} are not searched: "
            "a custom language is native code, which workbench never loads."
        )
        notes.append(Diagnostic("CUSTOM_LANGUAGE", "warning", message, str(sgconfig.config)))
    response = _respond(params, collector, execution, roots)
    if response.data:
        response.data.parsed_as = readings
    response.diagnostics[:0] = notes
    response.commands = commands
    if refusal := next((note for note in notes if note.code == Fault.INVALID_ARGUMENT), None):
        response.summary = refusal.message
    return response


def _scopes(roots: Roots, paths: Sequence[str]) -> dict[str, Scope]:
    """Name each scope for ast-grep: relative where it can be, as globs and rules expect."""
    scopes = [roots.resolve(without_at(path, roots.cwd)) for path in paths or ["."]]
    named = {}
    for scope in scopes:
        is_below = scope.path.is_relative_to(roots.cwd)
        named[os.path.relpath(scope.path, roots.cwd) if is_below else str(scope.path)] = scope
    return named


def _list(
    ast_grep: program.AstGrep,
    sgconfig: SgConfig,
    globs: list[str],
    scopes: dict[str, Scope],
    query: Query,
    spared: list[str],
) -> Listed:
    listing, paths = FileLister(ast_grep, sgconfig, globs), list(scopes)
    listing.leave_out(spared)
    files = listing.files(paths, query.languages)
    if not (files or spared) and any(map(answers.may_be_ignored_from_above, scopes.values())):
        listing.disregard_parent_ignores()
        files = listing.files(paths, query.languages)
    foreign = [name for name, scope in scopes.items() if not (scope.is_folder or name in files)]
    languages = " or ".join(query.languages or ["a language that ast-grep knows"])
    reason = f"its name is not that of a file in {languages}"
    if len(foreign) == len(scopes):
        path = str(scopes[foreign[0]].path)
        message = f"{path} cannot be searched: {reason}."
        advice = "Use ripgrep, or another language."
        raise ToolError(Fault.NOT_INDEXED, message, path=path, advice=advice)
    return Listed(files, listing.unreadable | dict.fromkeys(foreign, reason))


def _respond(
    params: StructuralParams, collector: Collector, execution: AstGrepRun, roots: Roots
) -> Response[StructuralMatches]:
    page = collector.page(params.offset)
    result = StructuralMatches(
        matches=[match for match, _ in page],
        total=collector.per_file.total(),
        total_is_lower_bound=execution.stopped_early,
    )
    before, after = params.context or params.before or 0, params.context or params.after or 0
    if before or after:
        add_surroundings(result.matches, before, after)
    nouns = ("finding", "findings") if params.command == "scan" else ("match", "matches")
    summary = answers.tally(result.total, len(collector.per_file), *nouns)
    skipped = {str(roots.cwd / name): why for name, why in execution.skipped.items()}
    response = answers.respond(
        result, summary, offset=params.offset, shown=len(page), skipped=skipped
    )
    if params.command == "scan":
        response.found_nothing = False  # a clean scan is a good verdict
        if errors := collector.severities["error"]:
            message = f"{count(errors, 'finding')} of severity error. Mend or suppress them."
            response.diagnostics.append(Diagnostic("RULE_VIOLATED", "warning", message))
            response.violated_rules = True
    elif not params.language and any(match.language == PROSE for match in result.matches):
        response.suggestions.append(
            "Markdown can match by chance. Give a language to leave it out."
        )
    if params.include_raw:
        lines = [raw.decode() for _, raw in page if raw]
        result.raw = "\n".join(lines) if params.json == "stream" else f"[{','.join(lines)}]"
        if missing := len(page) - len(lines):
            message = (
                f"`raw` leaves out {count(missing, 'match', 'matches')} "
                f"whose JSON is over {MAX_RAW_BYTES:,} bytes."
            )
            response.diagnostics.append(Diagnostic("RAW_INCOMPLETE", "warning", message))
    return response


def _as_typed(query: Query, params: StructuralParams, paths: list[str]) -> str:
    """The bare command that finds the same matches."""
    arguments = query.arguments_for(query.languages[0]) if query.languages else query.arguments
    config = [f"--config={params.config}"] if params.config else []
    globs = [f"--globs={glob}" for glob in params.globs]
    return process.shown([program.NAME, *arguments, *config, *globs, "--", *paths])


AST_GREP = Tool(
    name="ast_grep",
    description="Search by syntax: a pattern is code where $A is one node and $$$A any number, "
    "as in `fetch($URL, $$$)`. Prefer it to grep for a shape of code. Command scan applies rules.",
    params=StructuralParams,
    result=StructuralMatches,
    run=_answer,
    render=render,
    lane="search",
    unavailable=lambda context: None if program.find_binary() else program.MISSING,
)
