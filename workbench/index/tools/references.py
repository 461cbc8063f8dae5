"""`references`: every use of an identifier."""

from collections.abc import Iterator

from workbench.core.rendering import Line, Span, place
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Tool
from workbench.index.graph.naming import AskedName
from workbench.index.graph.subject import Subject, definitions_meant
from workbench.index.graph.uses import as_members, uses_of
from workbench.index.tools.common import Answer, NameParams, asking, paged, unsupported_warnings
from workbench.index.tools.excerpts import line_at
from workbench.index.tools.folding import TextRow, by_file
from workbench.index.view import View
from workbench.languages.catalog import Confidence, Resolution
from workbench.languages.facts import Use


class Reference(Record, omit_defaults=True):
    path: str
    line: int
    column: int
    text: str
    role: str
    confidence: Confidence | None = None
    """Given when the name has a qualifier."""


class References(Answer):
    references: list[Reference]


def _answer(view: View, params: NameParams) -> Response[References]:
    whole, asked = view.widened(), AskedName.parse(params.name)
    subject = Subject(whole, definitions_meant(whole, params.name)) if asked.is_narrowed else None
    name = subject.definitions[0].definition.name if subject and subject.definitions else asked.name
    if name.endswith("!") and not view.definitions(name):
        name = name[:-1] or name
    found = uses_of(view, name)
    is_member = subject and any(each.definition.is_member for each in subject.definitions)
    named = as_members(view, name, found) if is_member else found.each()
    uses = [(p, use) for p, use in named if not subject or _fits(view, p, use, subject, asked)]
    uses.sort(key=lambda each: view.is_test_side(each[0]))
    shown = []
    for (path, use), text in view.with_texts(params.page(uses), lambda each: each[0]):
        line = line_at(text, use.offset, name)
        confidence = _resolved(view, path, use, subject).confidence if subject else None
        shown.append(Reference(path, use.line, use.column, line, use.role, confidence))
    summary = f"{count(len(uses), 'use')} of {params.name if subject else name}"
    if uses:
        summary += f" in {count(len({path for path, _ in uses}), 'file')}"
    notes = found.warnings + unsupported_warnings(view, [name], with_templates=True)
    answer = References(shown, total=len(uses))
    return paged(view, params, answer, summary, notes, None if uses else params.name)


def _resolved(view: View, path: str, use: Use, subject: Subject) -> Resolution:
    return subject.reconsidered(path, use, view.catalog.resolver().resolve_use(path, use))


def _fits(view: View, path: str, use: Use, subject: Subject, asked: AskedName) -> bool:
    resolution = _resolved(view, path, use, subject)
    if subject.definitions:
        is_other_definition = use.role == "definition" and not subject.is_target_of(resolution)
        return not is_other_definition and subject.may_be_meant_by(use, resolution)
    # With no definition to hold it against, as for `os.sep`, what is written decides.
    if use.route is None or resolution.confidence == "resolved":
        return False
    written = (*use.route.source.replace("/", ".").split("."), *use.route.steps, *use.route.then)
    return bool(asked.qualifiers) and asked.qualifiers[-1] in written


def _role(use: Reference) -> str:
    return f"{use.role}, by name" if use.confidence == "name" else use.role


def _render(result: References) -> Iterator[Line]:
    for use in result.references:
        role = Span(f"[{_role(use)}] ", "info")
        yield [*place(use.path, use.line, use.column), ": ", role, use.text.strip()]


def _condense(result: References, params: NameParams) -> Iterator[Line]:
    rows = [TextRow(use.path, use.line, _role(use), use.text.strip()) for use in result.references]
    return by_file(list(dict.fromkeys(rows)), fold=not params.is_paged)


REFERENCES = Tool(
    name="references",
    description="Every use of an identifier with its role (definition, call, import, type, read, "
    "write). Prefer it to grep for constants, fields and types: `Class.name` narrows it.",
    params=NameParams,
    result=References,
    run=asking(_answer),
    render=_render,
    condense=_condense,
)
