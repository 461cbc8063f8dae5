"""The Search pane."""

from functools import partial
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.widget import Widget
from textual.widgets import Input

from workbench.core.response import Response
from workbench.screens.bars import Bar, Choices
from workbench.screens.inputs import InputField
from workbench.screens.keys import key
from workbench.screens.labels import Place, duration, headline, label, paragraphs, problems
from workbench.screens.pane import TYPING_PAUSE_SECONDS, Pane
from workbench.screens.requests import Requests
from workbench.screens.rows import Row, RowList
from workbench.screens.viewer import Viewer
from workbench.service import preferences
from workbench.service.preferences import PastSearch
from workbench.service.workbench import Call

if TYPE_CHECKING:
    from workbench.screens.search.results import SearchRows
    from workbench.screens.search.rewriting import RewritePreview
    from workbench.screens.search.rule_editor import RuleEditor
    from workbench.service.searching import Match

HINTS = {
    "structural": "Type code with holes. $A stands for one node and $$$A for any number:\n\n"
    "  print($$$ARGS)\n  $X.unwrap()\n  if $COND: $$$BODY",
    "rule": "Write an ast-grep rule in YAML. It runs as you type, and Escape leads to the results.",
    "text": "Type a regular expression. It ignores case until it has a capital letter.",
    "literal": "Type the exact text. It ignores case until it has a capital letter.",
}
FILTER_HINT = "Narrow it by a language (rust), a path (src/net) or globs (*.py !tests/)."
PLACEHOLDERS = {"structural": "Code pattern", "text": "Regular expression", "literal": "Text"}
FILTERS = ("language", "path", "globs")
MODES = ("structural", "rule", "text")


class SearchPane(Pane):
    BINDINGS = [
        key("slash", "search", "Search", "Type a search"),
        key("ctrl+t", "next_mode", "Mode", "Next mode: structural, rule, text"),
        key("ctrl+f", "filter", "Filter", "Next filter: language, path, globs"),
        key("ctrl+r", "history", "History", "Pick an earlier search"),
        key("ctrl+s", "rewrite", "Rewrite", "Rewrite the pattern's matches, or stop that"),
        key("ctrl+l", "literal", None, "Take text literally, or as a regex"),
        key("escape", "leave_search", "Results", "Go to the results"),
    ]

    def __init__(self, requests: Requests, *, id: str) -> None:
        super().__init__(requests, id=id)
        self.mode = "structural"
        self.results: RowList[Match] = RowList("Results", id="results")
        self.preview = Viewer("Preview", requests, id="preview")
        self.field = InputField(PLACEHOLDERS[self.mode], self.results, id="query")
        self.filters = [InputField(name, self.results, id=name) for name in FILTERS]
        self.replacement = InputField("Replacement", self.results, id="replacement")
        self.rewrite: RewritePreview | None = None
        self.rule: RuleEditor | None = None
        self._modes = Choices({mode: label(mode.capitalize()) for mode in MODES}, id="modes")
        self._searching = self.channel()
        self._shown: PastSearch | None = None

    def compose(self) -> ComposeResult:
        with Horizontal(id="fields"):
            yield from (self.field, self.replacement)
        with Horizontal(id="options"):
            yield self._modes
            yield Bar((" in", "muted"), id="in")
            yield from self.filters
        with Container(id="found"):
            yield from (self.results, self.preview)

    def on_mount(self) -> None:
        self._search()

    def first_focus(self) -> Widget:
        return self.rule if self.rule and self.mode == "rule" else self.field

    def main_place(self) -> Place | None:
        return self.results.place

    def files_changed(self) -> None:
        self._searching.when_free(self._search)

    def _typed(self) -> PastSearch:
        query = self.rule.text if self.rule and self.mode == "rule" else self.field.value
        return PastSearch(self.mode, query, *(field.value for field in self.filters))

    @on(Input.Changed)
    def _typing(self, change: Input.Changed) -> None:
        if change.input is self.replacement:
            self._preview_rewrite()
        else:
            self._search()

    def _preview_rewrite(self) -> None:
        if self.rewrite and self.has_class("-rewriting"):
            self.rewrite.preview(self._typed(), self.replacement.value)

    def on_text_area_changed(self) -> None:
        self._search()

    def _search(self) -> None:
        typed = self._typed()
        self._preview_rewrite()
        if not typed.query.strip():
            self._searching.cancel()
            self._shown = None
            self.results.set_title("Results")
            self.results.say(paragraphs(HINTS[self.mode], "muted"))
            self.preview.say(paragraphs(FILTER_HINT, "muted"))
            return

        def work(call: Call) -> "Response[SearchRows]":
            from workbench.screens.search.results import search

            return search(self.requests.workbench, typed, call)

        self.results.set_subtitle("searching…")
        self._searching.start(work, partial(self._show, typed), delay=TYPING_PAUSE_SECONDS)

    def _show(self, typed: PastSearch, response: "Response[SearchRows]") -> None:
        again, self._shown = typed == self._shown, typed
        found, notes = response.data, problems(response)
        took = duration(response.duration_ms) if found else ""
        if found and found.rows:
            listed = sum(row.depth for row in found.rows)
            cut = f"first {listed:,} · " if response.truncated else ""
            self.results.set_title(response.summary.partition(" (")[0], below=cut + took)
            warnings: list[Row[Match]] = [
                Row(note, headline(note), place=Place(note.path) if note.path else None)
                for note in response.diagnostics
            ]
            self.results.show([*warnings, *found.rows], keep=again)
            self._preview()
            return
        self.results.set_title("No matches" if response.ok else "Cannot search", below=took)
        nothing = paragraphs("Nothing matches. Loosen the search or the filters.", "muted")
        if self.mode == "text" and not response.ok:
            notes += paragraphs("Ctrl+L searches for the text itself.", "muted")
        self.results.say([*nothing, *notes] if response.ok else notes)
        if found and found.readings:
            self.preview.show_text("How the pattern was read", found.readings)
        else:
            self.preview.say(())

    @on(RowList.Moved, "#results")
    def _preview(self) -> None:
        from workbench.screens.search.results import excerpt_of

        following = self.results.shown[self.results.cursor : self.results.cursor + 2]
        if match := next((row.value for row in following if row.value), None):
            self.preview.show_file(excerpt_of(match))
        if self.rewrite:
            self.rewrite.follow(self.results.place)

    @on(RowList.Chosen)
    def _open(self) -> None:
        self.action_edit()

    @on(Input.Submitted)
    def _submit(self, submitted: Input.Submitted) -> None:
        if self.rewrite and submitted.input is self.replacement:
            self.rewrite.propose(self._typed(), self.replacement.value)
        else:
            self.results.focus()

    async def action_rewrite(self) -> None:
        if self.has_class("-rewriting") and self.replacement.has_focus:
            self.remove_class("-rewriting")
            self.field.focus()
            return
        if self.mode != "structural":
            self.tell("Only a structural pattern can be rewritten. Ctrl+T leads to that mode.")
            return
        if self.rewrite is None:
            from workbench.screens.search.rewriting import RewritePreview

            self.rewrite = RewritePreview(self, id="rewrite")
            await self.mount(self.rewrite, after=self.preview)
        self.add_class("-rewriting")
        self.replacement.focus()
        self._preview_rewrite()

    def action_leave_search(self) -> None:
        self.results.focus()

    def on_descendant_blur(self) -> None:
        if (typed := self._typed()).query.strip() and self.screen.focused not in self.filters:
            self.requests.spawn(partial(preferences.remember_search, typed))

    @on(Choices.Picked)
    async def _pick_mode(self, picked: Choices.Picked) -> None:
        await self._enter(picked.choice)

    def action_search(self) -> None:
        self.first_focus().focus()

    def action_filter(self) -> None:
        following = dict(zip(self.filters, [*self.filters[1:], self.first_focus()], strict=True))
        focused = self.screen.focused
        (following[focused] if focused in following else self.filters[0]).focus()

    async def action_next_mode(self) -> None:
        await self._enter({"structural": "rule", "rule": "text"}.get(self.mode, "structural"))

    async def action_literal(self) -> None:
        await self._enter("text" if self.mode == "literal" else "literal")

    def action_history(self) -> None:
        from workbench.screens.dialogs import Picker

        rows = [
            Row(past, label((f"{past.mode:<11}", "muted"), " ".join(past.query.split())), past)
            for past in preferences.load().searches
            if past.mode in HINTS and past != self._typed()
        ]
        if rows:
            self.app.push_screen(Picker("Earlier searches", rows), self._recall)
        else:
            self.tell("No earlier search yet. One is kept when you leave the search field.")

    async def _recall(self, past: PastSearch | None) -> None:
        if past:
            await self._enter(past.mode)
            if self.rule and past.mode == "rule":
                self.rule.text = past.query
            else:
                self.field.value = past.query
            for name, field in zip(FILTERS, self.filters, strict=True):
                field.value = getattr(past, name)

    async def _enter(self, mode: str) -> None:
        if mode == "rule" and self.rule is None:
            from workbench.screens.search.rule_editor import RuleEditor

            self.rule = RuleEditor(id="rule")
            await self.mount(self.rule, before="#fields")
        self.mode = mode
        self._modes.mark(mode if mode in MODES else "text")
        self.field.placeholder = PLACEHOLDERS.get(mode, "")
        self.field.border_subtitle = {"text": "regex", "literal": "literal"}.get(mode)
        self.query_one("#fields").display = mode != "rule"
        if mode != "structural":
            self.remove_class("-rewriting")
        if self.rule:
            self.rule.display = mode == "rule"
        self.first_focus().focus()
        self._search()
