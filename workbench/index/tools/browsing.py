"""Questions that only the UI asks. Run them through `Workbench.perform`."""

from typing import NamedTuple

from workbench.core.paging import MAX_RESULTS
from workbench.core.response import Record, Response
from workbench.core.tool import Context
from workbench.index.engine import ask
from workbench.index.graph.calls import ResolvedCall, called_as, calls_of
from workbench.index.tools.callers import Calls, Ranking, described
from workbench.index.view import View


class SymbolId(NamedTuple):
    """It outlasts edits that move the definition within its file."""

    path: str
    qualified_name: str


class Pulse(Record):
    version: int
    """Differs from the last one when a source file may have changed, come or gone."""
    files: int
    pending: int
    skipped: int
    activity: int
    """Likewise for a file of any kind."""


def pulse(context: Context) -> Response[Pulse]:
    """Cheap enough to poll. It also sets the whole root indexing in the background."""

    def question(view: View) -> Response[Pulse]:
        tree = view.tree
        counts = len(tree.files), len(tree.pending), len(view.skipped())
        return Response(Pulse(tree.version, *counts, view.index.reconciler.activity), "")

    return ask(context, str(context.roots.project), question)


def source_files(context: Context) -> Response[list[str]]:
    """Every source file of the project, in order, without waiting for the index."""
    return ask(context, str(context.roots.project), lambda view: Response(view.paths(), ""))


def callers_of(context: Context, symbol: SymbolId) -> Response[Calls]:
    """The calls anywhere in the project that lead to one definition, then those that might."""

    def question(view: View) -> Response[Calls]:
        module = view.catalog.module(symbol.path)
        definitions = module.definitions if module else []
        found = next((d for d in definitions if d.qualified_name == symbol.qualified_name), None)
        calls = (
            call
            for meant in (called_as(module, found) if found else ())
            for call in calls_of(view, meant.name)
            if (target := call.resolution.definition) is None
            or (call.resolution.path, target.qualified_name) == (symbol.path, meant.qualified_name)
        )
        ranking = Ranking(calls, keep=MAX_RESULTS)
        return Response(Calls(described(view, ranking.first), total=ranking.levels.total()), "")

    return ask(context, str(context.roots.project), question)


def calls_made_by(context: Context, symbol: SymbolId) -> Response[Calls]:
    """The calls within a definition and its members, in source order."""

    def question(view: View) -> Response[Calls]:
        if (module := view.catalog.module(symbol.path)) is None:
            return _first_calls(view, [])
        own = [d for d in module.definitions if d.qualified_name == symbol.qualified_name]
        resolve = view.catalog.resolver().resolve
        calls = [
            ResolvedCall(symbol.path, site, resolve(symbol.path, site))
            for site in view.index.store.calls_in(view.tree.files[symbol.path].content)
            if any(each.start_line <= site.line <= each.end_line for each in own)
        ]
        return _first_calls(view, calls)

    return ask(context, str(context.roots.project), question)


def _first_calls(view: View, calls: list[ResolvedCall]) -> Response[Calls]:
    return Response(Calls(described(view, calls[:MAX_RESULTS]), total=len(calls)), "")
