"""`status`, and building the whole index ahead of need."""

from collections.abc import Iterator

from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context, Tool
from workbench.index.engine import Engine, ask
from workbench.index.selections import Mentioning
from workbench.index.tools.common import Answer, ScopedParams, asking, paged
from workbench.index.view import View


class SkippedFile(Record):
    path: str
    reason: str


class IndexState(Record):
    path: str | None
    """None while the index is kept in memory."""
    files: int
    indexed: int
    pending: int
    parsed: int
    """Contents that this process has parsed for the root."""
    definitions: int
    calls: int
    watching: bool


class Status(Answer):
    """Pages and `total` count the skipped files."""

    roots: list[str]
    index: IndexState
    skipped_files: list[SkippedFile]

    def is_empty(self) -> bool:
        return False


def _answer(view: View, params: ScopedParams) -> Response[Status]:
    view.require(Mentioning())  # finds the files to skip
    return _describe(view, params)


def build_index(context: Context, path: str | None) -> Response[Status]:
    def question(view: View) -> Response[Status]:
        view.require()
        return _describe(view, ScopedParams())

    context.resources.get(Engine).expect_parsing()
    return ask(context, path, question)


def _describe(view: View, params: ScopedParams) -> Response[Status]:
    tree, store, roots = view.tree, view.index.store, view.context.roots
    paths = view.paths()
    counts = store.counts(view.contents(paths))
    indexed = [counts[content] for path in paths if (content := tree.files[path].content) in counts]
    state = IndexState(
        path=None if store.in_memory else str(store.path),
        files=len(paths),
        indexed=len(indexed),
        pending=sum(path in tree.pending for path in paths),
        parsed=view.index.indexer.parsed,
        definitions=sum(definitions for definitions, _ in indexed),
        calls=sum(calls for _, calls in indexed),
        watching=view.index.reconciler.watching,
    )
    skipped = [SkippedFile(path, reason) for path, reason in view.skipped().items()]
    shown = params.page(skipped)
    status = Status([str(r) for r in roots.own + roots.extra], state, shown, total=len(skipped))
    summary = f"{state.indexed:,} of {count(state.files, 'file')} indexed"
    if skipped:
        summary += f", {len(skipped):,} skipped"
    response = paged(view, params, status, summary)
    response.diagnostics = []
    return response


def render_status(status: Status) -> Iterator[Line]:
    state = status.index
    yield from (f"root: {root}" for root in status.roots)
    yield f"index: {state.path or 'in memory'}"
    yield (
        f"{count(state.definitions, 'definition')} and {count(state.calls, 'call')}; "
        f"{count(state.parsed, 'file')} parsed by this process, {state.pending:,} pending"
    )
    for file in status.skipped_files:
        yield [Span(file.path, "path"), ": ", Span("skipped", "warning"), f": {file.reason}"]


STATUS = Tool(
    name="status",
    description="Roots, index progress, and the files that were skipped and why. "
    "Prefer it to guessing when an answer warns of skipped files.",
    params=ScopedParams,
    result=Status,
    run=asking(_answer),
    render=render_status,
)
