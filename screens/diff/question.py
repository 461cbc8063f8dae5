"""The question before any edit: its diff, and `y` to apply it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from workbench.core.diagnostics import Diagnostic
from workbench.core.response import Response
from workbench.core.text import count
from workbench.screens.bars import Choices
from workbench.screens.dialogs import Page
from workbench.screens.diff.listing import DiffSpot, diff_rows
from workbench.screens.diff.view import DiffView
from workbench.screens.labels import Place, explained, headline, label, sign
from workbench.screens.pane import Pane
from workbench.screens.rows import Row
from workbench.service.editing import Editor, EditPreview, EditRequest
from workbench.service.review_files import ReviewFile
from workbench.service.workbench import Call

MAX_UNFOLDED_NOTES = 5

ShownEdit = tuple[EditPreview, list[Row[DiffSpot]]]


class DiffQuestion(ModalScreen[bool]):
    AUTO_FOCUS = "Lines"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)"),
        Binding("n,escape,q", "answer(False)"),
    ]

    def __init__(self, title: str, edit: ShownEdit, accept: str) -> None:
        super().__init__()
        self._view = DiffView(title, id="edit-preview")
        self._edit, self._accept = edit, accept

    def compose(self) -> ComposeResult:
        yes, no = label(("y", "key"), f" {self._accept}"), label(("esc", "key"), " Cancel")
        with Vertical(classes="dialog -large") as dialog:
            dialog.styles.height = len(self._edit[1]) + 3
            yield self._view
            yield Choices({"yes": yes, "no": no}, id="answers")

    def on_mount(self) -> None:
        preview, rows = self._edit
        self._view.show(rows)
        self._view.select(rows[0].key)
        self._view.set_subtitle(edit_size(preview))

    def on_choices_picked(self, picked: Choices.Picked) -> None:
        picked.stop()
        self.dismiss(picked.choice == "yes")

    def action_answer(self, answer: bool) -> None:
        self.dismiss(answer)


class EditFlow:
    """Previews an edit for a pane, asks, applies it and tells the outcome."""

    def __init__(self, pane: Pane) -> None:
        self._pane = pane
        self._editor = Editor(pane.requests.workbench)
        self._then: Callable[[int, EditPreview], None] | None = None
        self._previewing, self._applying = pane.channel(), pane.channel()

    def preview(self, request: EditRequest, call: Call) -> Response[ShownEdit]:
        """It runs off the UI's thread."""
        response = self._editor.preview(request, call)
        shown = None
        if preview := response.data:
            rows = self._note_rows([n for n in response.diagnostics if n.severity != "info"])
            shown = (
                preview,
                rows + diff_rows([*map(ReviewFile, preview.changes)], self._pane.shorten),
            )
        return Response(shown, response.summary, response.diagnostics, response.suggestions)

    def _note_rows(self, notes: list[Diagnostic]) -> list[Row[DiffSpot]]:
        """Many are folded, so that the diff is in view."""
        rows = [self._note_row(note) for note in notes]
        placed = [replace(row, depth=1) for row in rows if row.place]
        if len(placed) <= MAX_UNFOLDED_NOTES:
            return rows
        title = label(sign("warning"), f"{len(placed):,} places to check")
        return [
            *(row for row in rows if not row.place),
            Row("notes", title, fold="closed"),
            *placed,
        ]

    def _note_row(self, note: Diagnostic) -> Row[DiffSpot]:
        place = Place(note.path, note.line or 1) if note.path else None
        where = f"{self._pane.shorten(note.path)}:{note.line or 1} " if note.path else ""
        return Row(
            note, label(sign(note.severity), (where, "path"), headline(note)[2:]), place=place
        )

    def propose(
        self,
        request: EditRequest,
        title: str,
        accept: str,
        then: Callable[[int, EditPreview], None] | None = None,
    ) -> None:
        """`then` gets the turn that records the edit, and its preview, once it is applied."""
        self._then = then
        self._previewing.start(partial(self.preview, request), partial(self._ask, title, accept))

    def _ask(self, title: str, accept: str, response: Response[ShownEdit]) -> None:
        if not response.ok or (
            response.attention and not (response.data and response.data[0].changes)
        ):
            self._explain(title, response)
        elif response.data is None or not response.data[0].changes:
            self._pane.tell("That would change no file.")
        else:
            question = DiffQuestion(title, response.data, accept)
            self._pane.app.push_screen(question, partial(self._answered, response.data[0]))

    def _explain(self, title: str, response: Response[Any]) -> None:
        lines = []
        for note in response.diagnostics:
            lines += [label((self._pane.shorten(note.path), "key"))] if note.path else []
            lines += explained(note)
        self._pane.app.push_screen(Page(self._pane.requests, title, lines))

    def _answered(self, preview: EditPreview, is_accepted: bool | None) -> None:
        if is_accepted:
            apply = partial(self._editor.apply, preview)
            self._applying.start(apply, partial(self._applied, preview))

    def _applied(self, preview: EditPreview, response: Response[int]) -> None:
        if self._then and response.data:
            self._then(response.data, preview)
        if response.ok:
            self._pane.tell_outcome(response)
        else:
            self._explain("Nothing was changed", response)
        self._pane.files_changed()


def edit_size(preview: EditPreview) -> str:
    added = sum(change.added for change in preview.changes)
    removed = sum(change.removed for change in preview.changes)
    return f"{count(len(preview.changes), 'file')} +{added:,} -{removed:,}"
