"""A symbol's callers, or the calls it makes, as a tree that loads as it unfolds."""

import os
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial

from rich.text import Text

from workbench.core.response import Response
from workbench.core.text import count
from workbench.screens.labels import Piece, Place, label, paragraphs, problems
from workbench.screens.pane import TYPING_PAUSE_SECONDS
from workbench.screens.requests import Channel, Requests
from workbench.screens.rows import Row, RowList
from workbench.service.browsing import Browser, Calls, FoundCall, SymbolId

_CONFIDENCE: dict[str, Piece] = {
    "resolved": ("● resolved ", "good"),
    "name": ("◐ name     ", "warning"),
    "external": ("○ external ", "muted"),
}

Loaded = dict[SymbolId, Calls]


class CallTree(RowList[FoundCall]):
    class Filled(RowList.ListEvent):
        pass

    def __init__(self, requests: Requests, *, id: str) -> None:
        super().__init__("Callers", id=id)
        self.outgoing = False
        self._browser = Browser(requests.workbench)
        self._asking = Channel(requests, self)
        self._root: SymbolId | None = None
        self._removed: SymbolId | None = None
        self._loaded: Loaded = {}

    def show_symbol(self, symbol: SymbolId | None, *, is_removed: bool = False) -> None:
        """The same symbol again is a refresh, which keeps the cursor and what is unfolded."""
        if symbol and symbol == self._root:
            self._asking.when_free(lambda: self._load([symbol, *self._loaded], keep=True))
            return
        self._asking.cancel()
        self._root, self._loaded = symbol, {}
        self._removed = symbol if is_removed else None
        self.set_title("Calls made" if self.outgoing else "Callers")
        self.say(paragraphs("Looking…" if symbol else "Select a symbol to see its calls.", "muted"))
        if symbol:
            self._load([symbol], keep=False)
        else:
            self.post_message(self.Filled(self))

    def turn_around(self) -> None:
        self.outgoing = not self.outgoing
        symbol, self._root = self._root, None
        self.show_symbol(symbol, is_removed=symbol == self._removed)

    def on_row_list_unfolded(self) -> None:
        symbol = self.value and self._next_from(self.value)
        if symbol and symbol not in self._loaded:
            self._loaded[symbol] = Calls([], total=-1)
            self._load([s for s, calls in self._loaded.items() if calls.total < 0], keep=True)
        self.show(list(self._rows(self._root, (), 0)), keep=True)

    def _load(self, symbols: list[SymbolId], *, keep: bool) -> None:
        ask = partial(self._browser.calls, symbols, outgoing=self.outgoing, removed=self._removed)
        self._asking.start(ask, partial(self._show_loaded, keep), delay=TYPING_PAUSE_SECONDS)

    def _show_loaded(self, keep: bool, response: Response[Loaded]) -> None:
        if response.data is None or self._root is None:
            self.say(problems(response))
            return
        self._loaded |= response.data
        name, total = self._root.qualified_name, self._loaded[self._root].total
        title = f"Calls made by {name}" if self.outgoing else f"Callers of {name}"
        self.set_title(title, below=count(total, "call"))
        nothing = f"{name} calls nothing." if self.outgoing else f"Nothing calls {name} by name."
        self.set_notice(paragraphs(nothing, "muted"))
        self.show(list(self._rows(self._root, (), 0)), keep=keep)
        self.post_message(self.Filled(self))

    def _next_from(self, call: FoundCall) -> SymbolId | None:
        if self.outgoing:
            return SymbolId(call.target.path, call.target.qualified_name) if call.target else None
        return SymbolId(call.path, call.caller) if call.caller else None

    def _rows(
        self, symbol: SymbolId | None, above: Hashable, depth: int
    ) -> Iterator[Row[FoundCall]]:
        if symbol not in self._loaded:
            return
        assert symbol
        calls = self._loaded[symbol]
        seen: Counter[object] = Counter()
        for call in calls.calls:
            seen[identity := (call.path, call.caller, call.name)] += 1
            further = self._next_from(call)
            row = Row(
                (above, identity, seen[identity]),
                partial(self._text, call),
                call,
                Place(call.path, call.line, call.column),
                (f"{os.path.basename(call.path)}:{call.line}", "muted"),
                depth,
                "closed" if further else None,
            )
            yield row
            if self.is_open(row):
                yield from self._rows(further, row.key, depth + 1)
        rest = calls.total - len(calls.calls)
        if rest or (depth and not calls.calls):
            note = "looking…" if rest < 0 else f"and {rest:,} more" if rest else "no calls"
            yield Row((above, "rest"), label((note, "muted")), depth=depth)

    def _text(self, call: FoundCall) -> Text:
        if self.outgoing:
            name = call.target.qualified_name if call.target else call.name
        else:
            name = call.caller or "top level"
        return label(_CONFIDENCE[call.confidence], name)
