"""The question before any edit: its diff, and `y` to apply it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from workbench.core.diagnostics import Diagnostic
from workbench.core.response import Response
from workbench.core.text import count
from workbench.screens.dialogs import Question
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


class DiffQuestion(Question):
    def __init__(self, title: str, edit: ShownEdit, accept: str) -> None:
        self._view, self._edit = DiffView(title, id="edit-preview"), edit
        super().__init__(self._view, accept)
        self.dialog.add_class("-large").styles.height = len(edit[1]) + 3

    def on_mount(self) -> None:
        preview, rows = self._edit
        self._view.show(rows)
        self._view.select(rows[0].key)
        self._view.set_subtitle(edit_size(preview))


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
            files = [*map(ReviewFile, preview.changes)]
            shown = preview, rows + diff_rows(files, self._pane.shorten)
        return Response(shown, response.summary, response.diagnostics, response.suggestions)

    def _note_rows(self, notes: list[Diagnostic]) -> list[Row[DiffSpot]]:
        """Many are folded, so that the diff is in view."""
        rows = [self._note_row(note) for note in notes]
        placed = [replace(row, depth=1) for row in rows if row.place]
        if len(placed) <= MAX_UNFOLDED_NOTES:
            return rows
        title = label(sign("warning"), f"{len(placed):,} places to check")
        general = [row for row in rows if not row.place]
        return [*general, Row("notes", title, fold="closed"), *placed]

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
        has_changes = response.data and response.data[0].changes
        if not response.ok or (response.attention and not has_changes):
            self._explain(title, response)
        elif not (response.data and has_changes):
            self._pane.tell("That would change no file.")
        else:
            question = DiffQuestion(title, response.data, accept)
            self._pane.app.push_screen(question, partial(self._answered, response.data[0]))

    def _explain(self, title: str, response: Response[Any]) -> None:
        lines = []
        for note in response.diagnostics:
            lines += [label((self._pane.shorten(note.path), "key"))] if note.path else []
            lines += explained(note)
        self._pane.ask(title, lines)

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
