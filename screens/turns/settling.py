"""How the user settles what an agent did: by marking it as reviewed, or by undoing it."""

from collections.abc import Sequence
from functools import partial

from workbench.core.response import Response
from workbench.screens.diff.question import EditFlow
from workbench.screens.pane import Pane
from workbench.screens.turns.listings import Selection
from workbench.service.editing import EditPreview, undo_request
from workbench.service.reviewing import Reviewer, Turn


class Settling:
    """Each action is for one file, or with no `path` for all of them."""

    def __init__(self, pane: Pane, reviewer: Reviewer) -> None:
        self._pane = pane
        self._reviewer = reviewer
        self._edits = EditFlow(pane)
        self._marking = pane.channel()

    def toggle_mark(self, turns: Sequence[Turn], path: str | None) -> None:
        if files := [f for turn in turns for f in turn.files if path in (None, f.path)]:
            is_reviewed = all(file.reviewed for file in files)
            self.mark([turn.id for turn in turns], [path] if path else None, not is_reviewed)
        else:
            self._pane.tell("It changed no file. Marking any later prompt settles it too.")

    def mark(self, turn_ids: Sequence[int], paths: list[str] | None, is_set: bool = True) -> None:
        self._marking.start(partial(self._reviewer.mark, turn_ids, paths, is_set), self._marked)

    def undo(self, selection: Selection, path: str | None) -> None:
        def undone(undo_id: int, preview: EditPreview) -> None:
            """What is undone has been dealt with, and so has its undo. What is left has not."""
            is_whole = not (path or any(note.code == "FILE_LEFT" for note in preview.plan.notes))
            paths = None if is_whole else [change.path for change in preview.changes]
            self.mark([*selection.turn_ids, undo_id], paths)

        what = self._pane.shorten(path) if path else f"“{selection.prompt.title[:50]}”"
        self._edits.propose(undo_request(selection.turn_ids, path), f"Undo {what}", "Undo", undone)

    def _marked(self, response: Response[None]) -> None:
        if not response.ok:
            self._pane.tell_outcome(response)
        self._pane.journal_changed()
