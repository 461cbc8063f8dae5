"""What the Symbols pane may ask of the index."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from workbench.core.diagnostics import Fault
from workbench.core.paging import MAX_RESULTS
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.index.tools.browsing import SymbolId, callers_of, calls_made_by, source_files
from workbench.index.tools.call_lists import Calls, FoundCall
from workbench.index.tools.common import FoundSymbol, ScopedParams
from workbench.index.tools.impact import Impact, ImpactParams
from workbench.index.tools.outline import OUTLINE, Outline, OutlineSymbol
from workbench.index.tools.symbols import SYMBOLS, Symbols, SymbolsParams
from workbench.service.impact import IMPACT
from workbench.service.workbench import Call, Workbench

__all__ = [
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
MAX_FOUND_FILES = 50
NO_GIT = "This folder is in no git work tree, or git is missing, so no changes are known."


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

    def find_files(self, query: str, call: Call) -> list[str]:
        """The source files whose paths hold the query's letters in order, the likeliest first."""
        wanted, prefix = query.lower().replace(" ", ""), len(self.root) + 1
        in_order = re.compile("".join(f"[^{re.escape(c)}]*+{re.escape(c)}" for c in wanted))
        ranked = []
        for path in self.source_files(call).data or []:
            relative = path[prefix:].lower()
            name = relative.rpartition("/")[2]
            fits = (
                name.startswith(wanted),
                wanted in name,
                wanted in relative,
                in_order.match(name),
            )
            if any(fits) or ("/" in wanted and in_order.match(relative)):
                ranked.append(([not fit for fit in fits], len(relative), path))
        return [path for *_, path in sorted(ranked)[:MAX_FOUND_FILES]]

    def implementations(self, path: str, line: int, call: Call) -> Response[list[FoundSymbol]]:
        """Find the implementations of the definition whose name stands on that line."""
        arguments = {"name": f"{path}:{line}", "path": self.root, "maxResults": MAX_RESULTS}
        response = self._workbench.call("implementations", arguments, call)
        return replace(response, data=response.data and response.data.implementations)

    def outline(self, path: str, call: Call) -> Response[Outline]:
        return self._workbench.run(OUTLINE, ScopedParams(path=path), call)

    def impact(self, call: Call) -> Response[Impact]:
        params = ImpactParams(path=self.root, max_results=MAX_RESULTS)
        response = self._workbench.run(IMPACT, params, call)
        # No commit and no name is given, so git's absence is the only bad argument.
        response.diagnostics = [
            replace(note, plain=NO_GIT) if note.code == Fault.INVALID_ARGUMENT else note
            for note in response.diagnostics
        ]
        return response

    def calls(
        self, symbols: Iterable[SymbolId], call: Call, *, outgoing: bool, removed: SymbolId | None
    ) -> Response[dict[SymbolId, Calls]]:
        """Each symbol's callers, or with `outgoing` the calls that it makes."""
        question = calls_made_by if outgoing else callers_of

        def ask(context: Context) -> Response[dict[SymbolId, Calls]]:
            answers = {symbol: question(context, symbol).data for symbol in dict.fromkeys(symbols)}
            if removed and removed in answers and not outgoing:
                answers[removed] = self._calls_left(removed, call)
            return Response({symbol: calls for symbol, calls in answers.items() if calls}, "")

        return self._workbench.perform(ask, call)

    def _calls_left(self, removed: SymbolId, call: Call) -> Calls:
        """The calls of a name that lead to no other definition."""
        name = re.split(r"\.|::", removed.qualified_name)[-1]
        arguments = {"name": name, "path": self.root, "maxResults": MAX_RESULTS}
        found = self._workbench.call("callers", arguments, call).data
        calls = [each for each in (found.calls if found else ()) if each.confidence == "name"]
        return Calls(calls, total=len(calls))
