"""What the Symbols pane may ask of the index."""

from collections.abc import Iterable

from workbench.core.paging import MAX_RESULTS
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.index.tools.browsing import SymbolId, callers_of, calls_made_by, source_files
from workbench.index.tools.callers import Calls, FoundCall
from workbench.index.tools.common import ScopedParams
from workbench.index.tools.impact import IMPACT, Impact, ImpactParams
from workbench.index.tools.outline import OUTLINE, Outline, OutlineSymbol
from workbench.index.tools.symbols import SYMBOLS, FoundSymbol, Symbols, SymbolsParams
from workbench.service.workbench import Call, Workbench

__all__ = [
    "Browser",
    "Calls",
    "FoundCall",
    "FoundSymbol",
    "Impact",
    "Outline",
    "OutlineSymbol",
    "SymbolId",
    "Symbols",
]

MAX_FOUND_SYMBOLS = 500


class Browser:
    """Every question is about the whole project, wherever in it the UI was started."""

    def __init__(self, workbench: Workbench) -> None:
        self.root = str(workbench.roots.project)
        self._workbench = workbench

    def source_files(self, call: Call) -> Response[list[str]]:
        return self._workbench.perform(source_files, call)

    def find_symbols(self, query: str, call: Call) -> Response[Symbols]:
        params = SymbolsParams(query=query, path=self.root, max_results=MAX_FOUND_SYMBOLS)
        return self._workbench.run(SYMBOLS, params, call)

    def outline(self, path: str, call: Call) -> Response[Outline]:
        return self._workbench.run(OUTLINE, ScopedParams(path=path), call)

    def impact(self, call: Call) -> Response[Impact]:
        params = ImpactParams(path=self.root, max_results=MAX_RESULTS)
        return self._workbench.run(IMPACT, params, call)

    def calls(
        self, symbols: Iterable[SymbolId], call: Call, *, outgoing: bool
    ) -> Response[dict[SymbolId, Calls]]:
        """Each symbol's callers, or with `outgoing` the calls that it makes."""
        question = calls_made_by if outgoing else callers_of

        def ask(context: Context) -> Response[dict[SymbolId, Calls]]:
            answers = {symbol: question(context, symbol).data for symbol in dict.fromkeys(symbols)}
            return Response({symbol: calls for symbol, calls in answers.items() if calls}, "")

        return self._workbench.perform(ask, call)
