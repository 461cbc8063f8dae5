"""`rename`: a definition with its overloads, its overrides and every use that leads to it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta
from msgspec.structs import asdict

from workbench.core.diagnostics import Diagnostic
from workbench.core.paging import MAX_RESULTS
from workbench.core.rendering import Line, Span, place
from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Context, Params, Tool
from workbench.edits import apply
from workbench.edits.apply import Apply, EditResult, carry_out
from workbench.edits.plan import Plan, spliced
from workbench.edits.rename_accepted import Accepted
from workbench.edits.rename_group import group_named, refusal, refuse_taken_member, rules_for
from workbench.edits.rename_sites import Doubtful, Sites
from workbench.files.file_state import read_state
from workbench.index.engine import ask
from workbench.index.tools.common import Name
from workbench.index.tools.folding import TextRow, by_file
from workbench.index.view import View
from workbench.journal.turn_files import FileVersions


class RenameParams(Params, kw_only=True):
    name: Name
    new_name: Annotated[str, Meta(min_length=1, max_length=200)]
    path: Annotated[str | None, Meta(description="File or folder of the definition.")] = None
    accept: Annotated[
        list[str], Meta(description="Doubtful places to rename too: path:line, file or folder.")
    ] = []
    apply: Apply = False


class RenameResult(EditResult):
    doubtful: list[Doubtful]
    """The places that hold the name and were left as they are."""
    doubtful_total: int


class RenamePlan(NamedTuple):
    plan: Plan
    doubtful: list[Doubtful]


def plan_rename(context: Context, params: RenameParams) -> RenamePlan:
    context.roots.resolve(params.path, own_only=True)
    response = ask(context, params.path, lambda view: Response(_plan(view, params), ""))
    assert response.data
    return response.data


def _rename(context: Context, params: RenameParams) -> Response[RenameResult]:
    rename = plan_rename(context, params)
    done = carry_out(context, rename.plan, apply=params.apply)
    assert done.data
    result = RenameResult(
        **asdict(done.data),
        doubtful=rename.doubtful[:MAX_RESULTS],
        doubtful_total=len(rename.doubtful),
    )
    is_cut = len(rename.doubtful) > MAX_RESULTS
    return Response(result, done.summary, done.diagnostics, truncated=is_cut)


def _plan(view: View, params: RenameParams) -> RenamePlan:
    whole, new = view.widened(), params.new_name
    whole.require()
    group = group_named(view, params.name)
    home, definition = group[0]
    rules = rules_for(group[0], new)
    refuse_taken_member(whole, group, rules, new)
    sites = Sites(whole, group, rules, new, Accepted(whole.context, params.accept))
    files = []
    for path, changes in sites.changes.items():
        text = sites.accepted_texts.get(path) or whole.text(path)
        edited = spliced(Path(path), text, (c.splice(definition.name) for c in changes))
        names_file = rules.names_files and definition.parent < 0 and path == home
        files += (
            _moved(edited, new) if names_file and edited.path.stem == definition.name else [edited]
        )
    doubtful = list({(d.path, d.line, d.why): d for d in sites.doubtful}.values())
    notes = [*sites.warnings, *whole.skip_warnings()]
    if doubtful:
        message = (
            f"{count(len(doubtful), 'place')} may rest on the old name and stayed as "
            "before. Read each one, then run the tests."
        )
        advice = "`accept` those that should change."
        notes.append(Diagnostic("RENAME_DOUBTFUL", "warning", message).advising(advice))
    title = f"Rename {definition.qualified_name} to {new}"
    return RenamePlan(Plan(title, files, tuple(notes)), doubtful)


def _moved(file: FileVersions, stem: str) -> list[FileVersions]:
    target = file.path.with_stem(stem)
    nothing = read_state(target)
    if not nothing.is_absent:
        raise refusal(
            f"{target} exists, and the class would have to move there. Choose another name."
        )
    return [
        FileVersions(file.path, file.before, nothing),
        FileVersions(target, nothing, file.after),
    ]


def _render(result: RenameResult) -> Iterator[Line]:
    yield from apply.render(result)
    for each in result.doubtful:
        yield [*place(each.path, each.line), ": ", Span(f"[{each.why}] ", "warning"), each.text]


def _condense(result: RenameResult, params: RenameParams) -> Iterator[Line]:
    """Word a rename with its doubts first, since a long patch is cut at its end."""
    rows = [
        TextRow(d.path, d.line, None, d.text, f"Left as it is ({d.why}):") for d in result.doubtful
    ]
    yield from by_file(rows, fold=False)
    yield from apply.render(result)


RENAME = Tool(
    name="rename",
    description="Rename a definition with its overrides, uses, imports and exports. Prefer it to "
    "grep and sed: it leaves namesakes alone, and lists what it cannot be sure of.",
    params=RenameParams,
    result=RenameResult,
    run=_rename,
    render=_render,
    condense=_condense,
    lane="ordered",
    read_only=False,
)
