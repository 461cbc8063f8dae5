"""The rewrite of a structural search: its diff as the replacement is typed, and applying it."""

from functools import partial

from workbench.core.response import Response
from workbench.screens.diff.question import EditFlow, ShownEdit, edit_size
from workbench.screens.diff.view import DiffView
from workbench.screens.labels import Place, paragraphs, problems
from workbench.screens.pane import TYPING_PAUSE_SECONDS, Pane
from workbench.service.editing import rewrite_request
from workbench.service.preferences import PastSearch

HINT = "Type what each match becomes. It may use the pattern's $A and $$$A. Enter asks to apply it."


class RewritePreview(DiffView):
    def __init__(self, pane: Pane, *, id: str) -> None:
        super().__init__("Rewrite", id=id)
        self._edits = EditFlow(pane)
        self._previewing = pane.channel()
        self._wanted: Place | None = None

    def preview(self, typed: PastSearch, replacement: str) -> None:
        if not (typed.query.strip() and replacement):
            self._previewing.cancel()
            self.set_subtitle("")
            self.say(paragraphs(HINT, "muted"))
            return
        work = partial(self._edits.preview, rewrite_request(typed, replacement))
        self._previewing.start(work, self._show_edit, delay=2 * TYPING_PAUSE_SECONDS)

    def propose(self, typed: PastSearch, replacement: str) -> None:
        self._edits.propose(rewrite_request(typed, replacement), "Rewrite", "Apply")

    def follow(self, place: Place | None) -> None:
        self._wanted = place
        if place:
            self.scroll_to_file(place.path, place.line)

    def _show_edit(self, response: Response[ShownEdit]) -> None:
        if response.data is None or not response.data[1]:
            self.set_subtitle("")
            self.say(problems(response) or paragraphs("That would change no file.", "muted"))
            return
        preview, rows = response.data
        self.set_subtitle(edit_size(preview), " · enter Apply")
        self.show(rows)
        if response.ok:
            self.follow(self._wanted)
