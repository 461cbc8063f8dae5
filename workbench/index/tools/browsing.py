"""Questions that only the UI asks. Run them through `Workbench.perform`."""

from workbench.core.paging import MAX_RESULTS
from workbench.core.response import Record, Response
from workbench.core.tool import Context
from workbench.index.engine import ask
from workbench.index.graph.calls import calls_meaning, calls_within
from workbench.index.graph.subject import Subject, SymbolId, id_of
from workbench.index.tools.call_lists import Calls, described
from workbench.index.tools.callers import Ranking
from workbench.index.view import View
from workbench.languages.catalog import Located

__all__ = ["SymbolId"]


class Pulse(Record):
    version: int
    """Differs from the last one when a source file may have changed, come or gone."""
    files: int
    pending: int
    skipped: int
    activity: int
    """Likewise for a file of any kind."""


def pulse(context: Context) -> Response[Pulse]:
    """Tell the index's state, cheaply enough to poll, and start background indexing."""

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
        subject = Subject(view, _located(view, symbol))
        ranking = Ranking(view, calls_meaning(view, subject), keep=MAX_RESULTS)
        shown = described(view, ranking.first, subject)
        return Response(Calls(shown, total=ranking.levels.total()), "")

    return ask(context, str(context.roots.project), question)


def calls_made_by(context: Context, symbol: SymbolId) -> Response[Calls]:
    """The calls within a definition and its members, in source order."""

    def question(view: View) -> Response[Calls]:
        calls = [call for each in _located(view, symbol) for call in calls_within(view, each)]
        return Response(Calls(described(view, calls[:MAX_RESULTS]), total=len(calls)), "")

    return ask(context, str(context.roots.project), question)


def _located(view: View, symbol: SymbolId) -> list[Located]:
    located = (Located(symbol.path, each) for each in view.definitions_in(symbol.path))
    return [each for each in located if id_of(each) == symbol]
