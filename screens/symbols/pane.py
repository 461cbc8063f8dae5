"""The Symbols pane."""

import os
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.widget import Widget
from textual.widgets import Input

from workbench.core.response import Response
from workbench.screens.dialogs import TextQuestion
from workbench.screens.diff.question import EditFlow
from workbench.screens.inputs import InputField
from workbench.screens.keys import key
from workbench.screens.labels import Place, paragraphs, problems
from workbench.screens.pane import Pane
from workbench.screens.requests import Requests
from workbench.screens.rows import RowList
from workbench.screens.symbols.call_tree import CallTree
from workbench.screens.symbols.listings import Spot, outline_rows, row_at
from workbench.screens.symbols.navigator import Navigator
from workbench.screens.viewer import Excerpt, MarkedRange, Viewer
from workbench.service.browsing import Browser, Outline, OutlineSymbol, SymbolId
from workbench.service.editing import rename_request

START = "Type part of a name to find a symbol or a file.\n\nF6 shows what your changes reach."
REMOVED = "The uncommitted changes remove {}. Calls that still name it are listed."


class SymbolsPane(Pane):
    BINDINGS = [
        key("slash", "find_symbol", "Find", "Find a symbol or a file by name"),
        key("i,f6", "impact", "Impact", "Show the impact of the uncommitted changes"),
        key("c", "turn_calls", "Calls", "Switch between callers and calls made"),
        key("m", "implementations", "Impls", "Show what extends, implements or overrides it"),
        key("r", "rename", "Rename", "Rename the symbol, after a preview"),
        key("b,alt+left,left_square_bracket", "back", None, "Go back"),
        key("f,alt+right,right_square_bracket", "forward", None, "Go forward"),
        key("escape", "leave_symbol", None, "Leave the finder, the impact or the calls"),
    ]

    def __init__(self, requests: Requests, *, id: str) -> None:
        super().__init__(requests, id=id)
        self.navigator = Navigator(requests, self.shorten, id="navigator")
        self.finder = InputField(
            "Find a symbol or file", self.navigator, id="finder", max_length=200
        )
        self.outline: RowList[OutlineSymbol] = RowList("Outline", id="outline")
        self.definition = Viewer("Definition", requests, id="definition")
        self.calls = CallTree(requests, id="calls")
        self.call_site = Viewer("Call site", requests, id="call-site")
        self._browser = Browser(requests.workbench)
        self._edits = EditFlow(self)
        self._outlining = self.channel()
        self._here: Spot | None = None
        self._behind: list[Spot] = []
        self._ahead: list[Spot] = []

    def compose(self) -> ComposeResult:
        with Vertical(id="ways"):
            yield from (self.finder, self.navigator, self.outline)
        with Vertical():
            with Container(id="symbol"):
                yield from (self.definition, self.calls)
            yield self.call_site

    def on_mount(self) -> None:
        self.outline.say(paragraphs("Pick a file.", "muted"))
        self.definition.say(paragraphs(START, "muted"))
        self.calls.show_symbol(None)
        self.call_site.can_focus = False

    def first_focus(self) -> Widget:
        return self.finder

    def main_place(self) -> Place | None:
        return self.definition.place

    def files_changed(self) -> None:
        self.navigator.reload()
        self._outlining.when_free(self._revisit)

    def go(self, spot: Spot) -> None:
        if self._here and self._here != spot:
            self._behind.append(self._here)
            self._ahead.clear()
        self._visit(spot)

    @on(Input.Changed)
    def _find(self) -> None:
        self.remove_class("-answering")
        self.navigator.find(self.finder.value)

    @on(Navigator.FilesListed)
    def _reveal(self) -> None:
        if self._here:
            self.navigator.reveal(self._here.place.path)

    @on(RowList.Moved, "#navigator")
    def _preview(self) -> None:
        if spot := self.navigator.value:
            self._visit(spot)

    @on(Input.Submitted)
    @on(RowList.Chosen, "#navigator")
    def _enter(self) -> None:
        spot = self.navigator.value
        self._preview()
        if spot is None or not (self.finder.value or self.navigator.has_focus):
            self.navigator.focus()
        else:
            (self.calls if spot.qualified_name else self.outline).focus()

    @on(RowList.Moved, "#outline")
    def _pick_symbol(self) -> None:
        if (symbol := self.outline.value) and (place := self.outline.place):
            self._show(Spot(place, symbol.qualified_name), symbol)

    @on(RowList.Chosen, "#outline")
    def _enter_calls(self) -> None:
        self.calls.focus()

    @on(CallTree.Filled)
    @on(RowList.Moved, "#calls")
    def _preview_call(self) -> None:
        if (call := self.calls.value) and (place := self.calls.place):
            self.call_site.show_file(Excerpt(place, [_mark(place, call.name)]))
        else:
            self.call_site.say(())

    @on(RowList.Chosen, "#calls")
    def _follow(self) -> None:
        call, place = self.calls.value, self.calls.place
        if call is None or place is None:
            return
        if not self.calls.outgoing:
            self.go(Spot(place, call.caller, call.name))
        elif call.target:
            self.go(Spot(Place(call.target.path, call.target.line), call.target.qualified_name))
        elif call.confidence == "name":
            self._behind += [self._here] if self._here else []
            self.finder.value = call.name
            self.navigator.focus()
        else:
            self.tell(f"{call.name} is defined outside this project.")

    def action_find_symbol(self) -> None:
        self.finder.focus()

    def action_impact(self) -> None:
        if self.navigator.mode == "impact":
            self._find()
        else:
            self.add_class("-answering")
            self.navigator.show_impact()
        self.navigator.focus()

    def action_implementations(self) -> None:
        if symbol := self._symbol():
            self.add_class("-answering")
            self.navigator.show_implementations(symbol)
            self.navigator.focus()

    def action_rename(self) -> None:
        if (symbol := self._symbol()) and (outlined := self.outline.value):
            question = TextQuestion(f"Rename {symbol.qualified_name} to", outlined.name)
            self.app.push_screen(question, partial(self._rename, symbol))

    def _rename(self, symbol: Spot, new_name: str | None) -> None:
        if new_name:
            request = rename_request(symbol.place.path, symbol.place.line, new_name)
            self._edits.propose(request, f"Rename {symbol.qualified_name} to {new_name}", "Rename")

    def _symbol(self) -> Spot | None:
        """The one whose definition is shown."""
        outlined, place, here = self.outline.value, self.outline.place, self._here
        if outlined and place and here and here.qualified_name and not here.is_removed:
            return Spot(place, outlined.qualified_name)
        self.tell("Select a symbol first.")
        return None

    def action_turn_calls(self) -> None:
        self.calls.turn_around()
        self.calls.focus()

    def action_back(self) -> None:
        self._travel(self._behind, self._ahead)

    def action_forward(self) -> None:
        self._travel(self._ahead, self._behind)

    def action_leave_symbol(self) -> None:
        if self.navigator.has_focus:
            self.finder.value = ""
            self._find()
        self.navigator.focus()

    def _travel(self, towards: list[Spot], away: list[Spot]) -> None:
        if towards and self._here:
            away.append(self._here)
            self._visit(towards.pop())

    def _revisit(self) -> None:
        if self._here:
            self._visit(self._here, again=True)

    def _visit(self, spot: Spot, *, again: bool = False) -> None:
        self._here = spot
        if spot.is_removed and spot.qualified_name:
            self._outlining.cancel()
            self.definition.say(paragraphs(REMOVED.format(spot.qualified_name), "muted"))
            self.calls.show_symbol(SymbolId(spot.place.path, spot.qualified_name), is_removed=True)
            return
        outline = partial(self._browser.outline, spot.place.path)
        self._outlining.start(outline, partial(self._arrive, again))

    def _arrive(self, again: bool, response: Response[Outline]) -> None:
        assert self._here
        spot, path = self._here, self._here.place.path
        files = response.data.files if response.data else []
        before = self.outline.value if again else None
        self.outline.set_title(os.path.basename(path))
        self.outline.set_notice(problems(response) or paragraphs("No symbols here.", "muted"))
        self.outline.show(outline_rows(path, files[0].symbols if files else []), keep=again)
        whole_file = spot == Spot(Place(path))
        row = self.outline.current if before or whole_file else row_at(self.outline.rows, spot)
        if row and not again:
            self.outline.select(row.key)
        if not again:
            self.navigator.reveal(path)
        symbol = row.value if row else None
        if symbol and spot.called and before:
            moved = spot.place.line + symbol.line - before.line
            spot = spot._replace(place=spot.place._replace(line=moved))
        elif symbol and not spot.called:
            spot = Spot(Place(path, symbol.line, symbol.column), symbol.qualified_name)
        self._show(spot, symbol)

    def _show(self, spot: Spot, symbol: OutlineSymbol | None) -> None:
        self._here = spot
        marks = [_mark(spot.place, spot.called or (symbol.name if symbol else ""))]
        span = (symbol.start_line, symbol.end_line) if symbol else None
        note = f"{symbol.kind} {symbol.qualified_name}" if symbol else ""
        self.definition.show_file(Excerpt(spot.place, marks, span, note))
        self.calls.show_symbol(SymbolId(spot.place.path, symbol.qualified_name) if symbol else None)


def _mark(place: Place, name: str) -> MarkedRange:
    return MarkedRange(place.line, place.column, place.line, place.column + len(name))
