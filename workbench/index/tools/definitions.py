"""`def`: whole definitions by name."""

from collections.abc import Iterator

from workbench.core.paging import page
from workbench.core.rendering import Line, Span, place
from workbench.core.response import Record, Response
from workbench.core.text import around, count, source_lines
from workbench.core.tool import Context, Tool
from workbench.index.engine import ask
from workbench.index.graph.naming import AskedName
from workbench.index.tools.common import Answer, NameParams, paged, unread_warnings
from workbench.index.tools.near_names import near_names
from workbench.index.view import View
from workbench.languages.facts import Definition

# A longer line is generated or minified code, and holds far more than the definition.
MAX_BODY_LINE = 10_000


class FoundDefinition(Record):
    name: str
    qualified_name: str
    kind: str
    path: str
    line: int
    column: int
    start_line: int
    end_line: int
    body: str


class FoundDefinitions(Answer):
    definitions: list[FoundDefinition]


def named_definitions(view: View, asked: AskedName) -> list[tuple[str, Definition]]:
    names = asked.spellings()
    if asked.qualifiers:
        # A namespace may have a dot in its own name.
        names.append(".".join((*asked.qualifiers, asked.name)))
    for name in names:
        found = view.definitions(name)
        if found := [each for each in found if "." in name or asked.fits(*each)]:
            return found
    return []


def _find(context: Context, params: NameParams) -> Response[FoundDefinitions]:
    return ask(context, params.path, lambda view: _answer(view, params))


def _answer(view: View, params: NameParams) -> Response[FoundDefinitions]:
    asked = AskedName.parse(params.name)
    found = sorted(named_definitions(view, asked), key=lambda each: _is_declaration(each[1]))
    shown: list[FoundDefinition] = []
    any_cut = False
    wanted = page(found, params.offset, params.max_results)
    for (path, definition), text in view.with_texts(wanted, lambda each: each[0]):
        body, cut = _body(text, definition)
        any_cut |= cut
        shown.append(_describe(path, definition, body))
    summary = f"{count(len(found), 'definition')} of {params.name}"
    near = [] if found else near_names(view, asked)
    response = paged(
        view, FoundDefinitions(shown, total=len(found)), summary, params.offset, len(shown)
    )
    unread = [(asked.name, *place) for place in view.stored("unread", asked.name)]
    response.diagnostics += unread_warnings(view, unread)
    response.suggestions += near
    response.truncated |= any_cut
    return response


def _is_declaration(definition: Definition) -> bool:
    """A prototype in a header says less than the function, so it comes after it."""
    return definition.is_signature and definition.kind in ("declaration", "module")


def _body(text: bytes, definition: Definition) -> tuple[str, bool]:
    raw = text.split(b"\n", definition.end_line)[definition.start_line - 1 : definition.end_line]
    lines = source_lines(b"\n".join(raw).removesuffix(b"\r"))
    kept = [
        around(line, definition.column if number == definition.line else 1, width=MAX_BODY_LINE)
        for number, line in enumerate(lines, definition.start_line)
    ]
    return "\n".join(kept), kept != lines


def _describe(path: str, definition: Definition, body: str) -> FoundDefinition:
    return FoundDefinition(
        name=definition.name,
        qualified_name=definition.qualified_name,
        kind=definition.kind,
        path=path,
        line=definition.line,
        column=definition.column,
        start_line=definition.start_line,
        end_line=definition.end_line,
        body=body,
    )


def _render(result: FoundDefinitions) -> Iterator[Line]:
    for number, found in enumerate(result.definitions):
        if number:
            yield ""
        yield [
            *place(found.path, found.line, found.column),
            f": {found.kind} ",
            Span(found.qualified_name, "name"),
            Span(f" (lines {found.start_line}-{found.end_line})", "dim"),
        ]
        yield found.body


DEF = Tool(
    name="def",
    description="Whole source of a function, class, method or type by name. "
    "Use instead of grep and read to see a definition.",
    params=NameParams,
    result=FoundDefinitions,
    run=_find,
    render=_render,
    lane="index",
)
