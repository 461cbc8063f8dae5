"""`def`: whole definitions by name."""

from collections.abc import Iterator

from msgspec.structs import asdict

from workbench.core.rendering import Line, Span, place
from workbench.core.response import Record, Response
from workbench.core.text import around, count, source_lines
from workbench.core.tool import Tool
from workbench.index.graph.naming import AskedName
from workbench.index.graph.subject import definitions_meant
from workbench.index.tools.common import (
    Answer,
    FoundSymbol,
    NameParams,
    asking,
    describe_symbol,
    paged,
    unread_warnings,
    unsupported_warnings,
)
from workbench.index.view import View
from workbench.languages.facts import Definition

# A longer line is generated or minified code, and holds far more than the definition.
MAX_BODY_LINE = 10_000
MAX_UNFOLDED_LINES = 80
MAX_LINES_ABOVE_MEMBERS = 20
MAX_TEXT_LINES = 300


class MemberLine(Record):
    line: int
    start_line: int
    end_line: int
    signature: str


class FoundDefinition(FoundSymbol):
    start_line: int
    end_line: int
    body: str
    members: list[MemberLine]


class FoundDefinitions(Answer):
    definitions: list[FoundDefinition]


def _answer(view: View, params: NameParams) -> Response[FoundDefinitions]:
    asked = AskedName.parse(params.name)
    found = definitions_meant(view, params.name)
    found.sort(key=lambda each: (view.is_test_side(each.path), _is_declaration(each[1])))
    shown: list[FoundDefinition] = []
    any_cut = False
    for (path, definition), text in view.with_texts(params.page(found), lambda each: each[0]):
        body, cut = _body(text, definition)
        any_cut |= cut
        shown.append(_describe(view, path, definition, body))
    summary = f"{count(len(found), 'definition')} of {params.name}"
    unread = [(asked.name, *place) for place in view.stored("unread", asked.name)]
    notes = unread_warnings(view, unread) + unsupported_warnings(view, [asked.name])
    answer = FoundDefinitions(shown, total=len(found))
    response = paged(view, params, answer, summary, notes, None if found else params.name)
    response.truncated |= any_cut
    return response


def _is_declaration(definition: Definition) -> bool:
    """Whether it is a prototype, which says less than the function and so comes later."""
    return definition.is_signature and definition.kind in ("declaration", "module")


def _body(text: bytes, definition: Definition) -> tuple[str, bool]:
    raw = text.split(b"\n", definition.end_line)[definition.start_line - 1 : definition.end_line]
    lines = source_lines(b"\n".join(raw).removesuffix(b"\r"))
    kept = [
        around(line, definition.column if number == definition.line else 1, width=MAX_BODY_LINE)
        for number, line in enumerate(lines, definition.start_line)
    ]
    return "\n".join(kept), kept != lines


def _members(view: View, path: str, owner: Definition) -> list[MemberLine]:
    definitions = view.definitions_in(path)
    if owner.kind in ("function", "method"):
        return []
    return [
        MemberLine(each.line, each.start_line, each.end_line, each.signature or each.name)
        for each in definitions
        if each.parent >= 0 and definitions[each.parent] == owner
    ]


def _describe(view: View, path: str, definition: Definition, body: str) -> FoundDefinition:
    return FoundDefinition(
        **asdict(describe_symbol(path, definition)),
        start_line=definition.start_line,
        end_line=definition.end_line,
        body=body,
        members=_members(view, path, definition),
    )


def _heading(found: FoundDefinition) -> Line:
    return [
        *place(found.path, found.line, found.column),
        f": {found.kind} ",
        Span(found.qualified_name, "name"),
        Span(f" (lines {found.start_line}-{found.end_line})", "dim"),
    ]


def _render(result: FoundDefinitions) -> Iterator[Line]:
    for number, found in enumerate(result.definitions):
        if number:
            yield ""
        yield _heading(found)
        yield found.body


def _condense(result: FoundDefinitions, params: NameParams) -> Iterator[Line]:
    if params.is_paged:
        yield from _render(result)
        return
    lines_shown = 0
    for number, found in enumerate(result.definitions):
        if lines_shown > MAX_TEXT_LINES:
            yield "These too, which `def` opens by their path:line:"
            yield from map(_heading, result.definitions[number:])
            return
        lines = list(_folded(found))
        lines_shown += len(lines)
        yield from (_heading(found), *lines)


def _folded(found: FoundDefinition) -> Iterator[str]:
    lines = found.body.split("\n")
    if len(lines) <= MAX_UNFOLDED_LINES or not found.members:
        yield from lines
        return
    above = lines[: found.members[0].start_line - found.start_line]
    yield from above[:MAX_LINES_ABOVE_MEMBERS]
    yield f"[Folded. Ask for {found.name}.NAME, or pass `maxResults` for all of it.]"
    yield from (f"  {each.line}-{each.end_line} {each.signature}" for each in found.members)


DEF = Tool(
    name="def",
    description="The source of a function, class, method or type. "
    "Prefer it to grep and read for seeing a definition.",
    params=NameParams,
    result=FoundDefinitions,
    run=asking(_answer),
    render=_render,
    condense=_condense,
)
