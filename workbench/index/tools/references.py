"""`references`: every use of an identifier. Uses are too many to store, so files are parsed."""

from collections.abc import Iterator
from itertools import groupby

from workbench.core.diagnostics import Diagnostic
from workbench.core.paging import page
from workbench.core.rendering import Line, Span, place
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context, Tool
from workbench.index.engine import ask
from workbench.index.graph.naming import AskedName
from workbench.index.preparation import IndexFirst, UsesByDigest
from workbench.index.selections import Mentioning, mentioning
from workbench.index.tools.common import Answer, NameParams, paged
from workbench.index.tools.excerpts import line_at
from workbench.index.tools.near_names import near_names
from workbench.index.view import View


class Reference(Record):
    path: str
    line: int
    column: int
    text: str
    role: str


class References(Answer):
    references: list[Reference]


class _LastSearch:
    """The uses of the name last asked for, so that paging parses nothing again."""

    def __init__(self) -> None:
        self._by_name: dict[str, UsesByDigest] = {}

    def of(self, name: str) -> UsesByDigest:
        uses = self._by_name.get(name, {})
        self._by_name = {name: uses}
        return uses

    def close(self) -> None:
        self._by_name = {}


def _find(context: Context, params: NameParams) -> Response[References]:
    return ask(context, params.path, lambda view: _answer(view, params))


def _answer(view: View, params: NameParams) -> Response[References]:
    name = AskedName.parse(params.name).name
    if name.endswith("!") and not view.definitions(name):
        name = name[:-1] or name
    digests, found = _search(view, name)
    by_file = {path: found[digest] for path, digest in digests.items()}
    uses = [(p, use) for p, each in by_file.items() if isinstance(each, list) for use in each]
    shown, changed = [], []
    for path, group in groupby(page(uses, params.offset, params.max_results), lambda u: u[0]):
        source = view.read(path)
        if source.digest() != digests[path]:
            changed.append(source)
            continue
        shown += [
            Reference(path, use.line, use.column, line_at(source.text, use.offset, name), use.role)
            for _, use in group
        ]
    if changed:
        raise IndexFirst(lambda preparation: preparation.hold(changed))
    summary = f"{count(len(uses), 'use')} of {name}"
    near = []
    if uses:
        summary += f" in {count(len({path for path, _ in uses}), 'file')}"
    else:
        near = near_names(view, AskedName(name))
    response = paged(view, References(shown, total=len(uses)), summary, params.offset, len(shown))
    response.suggestions += near
    response.diagnostics += [
        Diagnostic("FILES_SKIPPED", "warning", f"This file {why}.", path)
        for path, why in by_file.items()
        if isinstance(why, str)
    ]
    return response


def _search(view: View, name: str) -> tuple[dict[str, bytes], UsesByDigest]:
    """The digest of each file that holds the word, and the uses in each of those contents."""
    wanted = mentioning(name)
    view.require(Mentioning())
    found = view.once(("uses", name), lambda: view.context.resources.get(_LastSearch).of(name))

    def holders() -> list[str]:
        readable = (path for path in view.paths() if path not in view.tree.skipped)
        return [path for path in readable if wanted.wants(view.read(path))]

    digests: dict[str, bytes] = {}
    for path in view.once(("holders", name), holders):
        view.context.cancel.check()
        if path in view.tree.files:
            digests[path] = view.read(path).digest()
    if unknown := [path for path, digest in digests.items() if digest not in found]:
        raise IndexFirst(lambda preparation: preparation.find_uses(name, unknown, found))
    return digests, found


def _render(result: References) -> Iterator[Line]:
    for use in result.references:
        role = Span(f"[{use.role}] ", "info")
        yield [*place(use.path, use.line, use.column), ": ", role, use.text.strip()]


REFERENCES = Tool(
    name="references",
    description="Every use of an identifier with its role (definition, call, import, type, read, "
    "write). Use for renames, and for constants, fields and types.",
    params=NameParams,
    result=References,
    run=_find,
    render=_render,
    lane="index",
)
