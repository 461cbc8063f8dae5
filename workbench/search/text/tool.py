"""`ripgrep`: the lines or files that match a regular expression."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from workbench.core import process
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.rendering import Line, Span, place
from workbench.core.response import Response
from workbench.core.roots import Scope
from workbench.core.text import LINE_WIDTH, count
from workbench.core.tool import Context, Tool
from workbench.files.walk import reason_of
from workbench.search import answers
from workbench.search.context_lines import with_context
from workbench.search.ignore_guard import guarded
from workbench.search.text.command import output_flags, search_arguments
from workbench.search.text.hit_ends import set_ends
from workbench.search.text.lines import matches_at
from workbench.search.text.model import TextMatch, TextMatches, TextParams
from workbench.search.text.output import FileBlocks

_NO_FILES = "No files were searched"
_UNREADABLE = re.compile(r"^(?:rg: )?(.+): ([^:]+) \(os error \d+\)$", re.MULTILINE)


def _unavailable(context: Context) -> str | None:
    if not context.config.ripgrep.enabled:
        return "ripgrep is switched off. Set `enabled = true` under [ripgrep] in the config."
    if process.find_program("rg"):
        return None
    return f"ripgrep (rg) is not on PATH. Install it: {_install_command()}"


def _install_command() -> str:
    if sys.platform == "darwin":
        return "brew install ripgrep"
    verbs = {"dnf": "install", "pacman": "-S", "apk": "add", "zypper": "install"}
    manager = next(filter(process.find_program, verbs), "apt-get")
    return f"sudo {manager} {verbs.get(manager, 'install')} ripgrep"


def _search(context: Context, params: TextParams) -> Response[TextMatches]:
    scope = context.roots.resolve(params.search_dir)
    with guarded(context, [scope]) as guarded_context:
        return _search_in(guarded_context, params, scope)


def _search_in(context: Context, params: TextParams, scope: Scope) -> Response[TextMatches]:
    folder = scope.path if scope.is_folder else scope.path.parent
    wanted = params.offset + (params.max_results or context.config.ripgrep.max_results)
    arguments = search_arguments(params, scope)
    blocks, finished = _run(context, params, arguments, folder, wanted)
    if _NO_FILES.encode() in finished.stderr and answers.may_be_ignored_from_above(scope):
        arguments.insert(0, "--no-ignore-parent")
        blocks, finished = _run(context, params, arguments, folder, wanted)

    complaints = os.fsdecode(finished.stderr).strip()
    problems = {name: reason.lower() for name, reason in _UNREADABLE.findall(complaints)}
    notes = _notes(context, finished, _UNREADABLE.sub("", complaints).strip(), blocks)
    skipped = {str(folder / name): why for name, why in (problems | blocks.cut_short).items()}
    result = TextMatches(total=blocks.total)
    result.total_is_lower_bound = finished.timed_out or bool(blocks.cut_short)
    if params.files_only:
        result.files = [str(folder / block.name) for block in blocks.first[params.offset :]]
        shown, summary = len(result.files), count(blocks.total, "file")
    else:
        page = list(_page(context, params, blocks, folder, skipped))
        set_ends(context, params, page)
        result.matches = [match for match, _ in page]
        shown, summary = len(result.matches), answers.tally(blocks.total, blocks.files)
    response = answers.respond(result, summary, offset=params.offset, shown=shown, skipped=skipped)
    response.diagnostics += notes
    response.commands = [process.shown(["rg", *arguments])]
    return response


def _run(
    context: Context, params: TextParams, arguments: list[str], folder: Path, wanted: int
) -> tuple[FileBlocks, process.Finished]:
    blocks = FileBlocks(wanted, 0 if params.files_only else params.context)
    finished = process.run(
        ["rg", *output_flags(params), *arguments],
        cwd=folder,
        timeout=context.config.ripgrep.timeout_seconds,
        cancel=context.cancel,
        on_lines=blocks.feed,
    )
    blocks.end_block()
    return blocks, finished


def _notes(
    context: Context, finished: process.Finished, complaint: str, blocks: FileBlocks
) -> list[Diagnostic]:
    if finished.timed_out:
        seconds = context.config.ripgrep.timeout_seconds
        return [answers.timeout_fault(seconds, "`timeout_seconds` under [ripgrep] in the config")]
    if finished.exit_code not in (0, 1, 2):
        message = f"rg ended with status {finished.exit_code}. {complaint[:1000]} Try fewer files."
        raise ToolError(Fault.TOOL_UNAVAILABLE, message)
    if _NO_FILES in complaint:
        return [answers.no_files_warning("`file_types`")]
    if not complaint:
        return []
    # A bad line in an ignore file is named with its number, and the search goes on without it.
    if blocks.total or finished.exit_code != 2 or re.search(r"ignore: line \d+: ", complaint):
        return [Diagnostic("SEARCH_WARNING", "warning", f"rg says: {complaint[:1000]}")]
    raise _refusal(complaint.removeprefix("rg: "))


def _refusal(complaint: str) -> ToolError:
    if "wasn't expected" in complaint or "unrecognized flag" in complaint:
        message = f"This rg is older than version 13. Upgrade it: {_install_command()}"
        return ToolError(Fault.TOOL_UNAVAILABLE, message)
    if complaint.startswith(("error parsing glob", "invalid definition")):
        remedy = "Correct `file_types`."
    elif '"\\n"' in complaint or "'\\n'" in complaint:
        remedy = "A match cannot span lines: search for one of them, or use ast_grep."
    else:
        remedy = "Correct the regular expression, or set `literal` to search for the text itself."
    # rg's own advice, after an empty line, is about flags that this tool does not have.
    cause = complaint.partition("\n\n")[0]
    return ToolError(Fault.INVALID_ARGUMENT, f"{cause[-1000:].rstrip('.')}.", advice=remedy)


def _page(
    context: Context, params: TextParams, blocks: FileBlocks, folder: Path, skipped: dict[str, str]
) -> Iterator[tuple[TextMatch, int]]:
    prefix = os.path.join(folder, "")
    for block, positions in blocks.page(params.offset):
        path = prefix + block.name.removeprefix("./")
        try:
            yield from matches_at(path, block.rows, positions, params.context, context.cancel)
        except OSError as error:
            skipped[path] = reason_of(error)


def _render(result: TextMatches) -> Iterator[Line]:
    yield from map(place, result.files or ())
    matches = result.matches or []
    for match, before, after in with_context(matches, lambda match: match.line):
        yield from before
        yield [*place(match.path, match.line, match.column), ": ", *_marked(match)]
        yield from after


def _marked(match: TextMatch) -> Line:
    text, start, end = match.text, match.column - 1, match.end_column - 1
    if len(text) > LINE_WIDTH:
        return [text]  # it was cut, so the columns do not lead into it
    indented = match.before or match.after
    lead = text[:start] if indented else text[:start].lstrip()
    return [lead, Span(text[start:end], "match"), text[end:].rstrip()]


RIPGREP = Tool(
    name="ripgrep",
    description="Regex search of lines, for strings, comments, config and any language. "
    "Prefer it to grep in a shell: it skips ignored and binary files, and pages.",
    params=TextParams,
    result=TextMatches,
    run=_search,
    render=_render,
    lane="search",
    unavailable=_unavailable,
    text_limit=lambda config: config.ripgrep.max_result_length,
)
