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
from workbench.index.indexing.indexer import Batch, Perform
from workbench.index.indexing.jobs import Job
from workbench.index.storage.database import StartOver
from workbench.index.tools.common import Answer, NameParams, paged
from workbench.index.tools.excerpts import line_at
from workbench.index.tools.naming import AskedName
from workbench.index.tools.near_names import near_names
from workbench.index.view import View, mentions
from workbench.languages.facts import Use


class Reference(Record):
    path: str
    line: int
    column: int
    text: str
    role: str


class References(Answer):
    references: list[Reference]


UsesByDigest = dict[bytes, list[Use] | str]
"""A string says why that content could not be parsed."""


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
    shown, changed = [], False
    for path, group in groupby(page(uses, params.offset, params.max_results), lambda u: u[0]):
        source = view.read(path)
        if source.digest() != digests[path]:
            view.hold(source)
            changed = True
            continue
        shown += [
            Reference(path, use.line, use.column, line_at(source.text, use.offset, name), use.role)
            for _, use in group
        ]
    if changed:
        raise StartOver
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
    wanted = mentions(name)
    view.require(lambda source: False)  # finds the files to skip
    found = view.context.resources.get(_LastSearch).of(name)
    digests: dict[str, bytes] = {}
    for path in view.paths():
        view.context.cancel.check()
        if path not in view.tree.skipped and wanted(source := view.read(path)):
            digests[path] = source.digest()

    def parse(batch: Batch, perform: Perform) -> None:
        sources = [view.read(path) for path, _ in batch]
        results = perform([Job(source.language.name, source.text, name) for source in sources])
        for source, uses in zip(sources, results, strict=True):
            digests[source.path] = source.digest()
            found[digests[source.path]] = uses

    unknown = [path for path, digest in digests.items() if digest not in found]
    view.index.indexer.spread(unknown, parse, view.context, "Searching")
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
