"""How the user settles a change: by keeping it, undoing it or committing it."""

from collections import deque
from collections.abc import Sequence
from functools import partial

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.response import Response
from workbench.core.text import count
from workbench.screens.dialogs import TextQuestion
from workbench.screens.diff.listing import CHANGE_SIGNS
from workbench.screens.diff.question import EditFlow
from workbench.screens.labels import label, problems
from workbench.screens.pane import Pane
from workbench.screens.requests import Work
from workbench.screens.turns.pages import patch_lines
from workbench.service.committing import commit
from workbench.service.diffs import without_hunk
from workbench.service.editing import EditPreview, undo_hunk, undo_request
from workbench.service.review_files import ReviewFile
from workbench.service.reviewing import Review, Reviewer
from workbench.service.workbench import Call


class Settling:
    def __init__(self, pane: Pane, reviewer: Reviewer) -> None:
        self._pane = pane
        self._reviewer = reviewer
        self._edits = EditFlow(pane)
        self._marking, self._undoing, self.committing = (pane.channel() for _ in range(3))
        self._marks: deque[Work[None]] = deque()

    def keep(self, files: Sequence[ReviewFile], hunk: range | None = None) -> bool:
        """Keep the files or one's hunk, or take that back. Tell whether they are now kept."""
        is_kept = not all(file.is_reviewed for file in files)
        if hunk and not files[0].is_reviewed:
            is_all_settled = all(map(files[0].is_settled, files[0].change.hunks))
            is_kept = is_all_settled or hunk.start not in files[0].kept
        self._mark(partial(self._reviewer.keep, files, hunk, is_kept))
        return is_kept

    def settle_unchanged(self, review: Review) -> None:
        """Mark the files that the turns left as they were, which no diff shows."""
        left = {file.path for turn in review.turns for file in turn.files if not file.reviewed}
        if left := left - {file.change.path for file in review.files}:
            self._mark(partial(self._reviewer.mark, review.subject.turn_ids, [*left], True))

    def _mark(self, work: Work[None]) -> None:
        """Marks wait their turn, since a new request would cancel the last."""
        self._marks.append(work)
        self._marking.when_free(self._mark_next)

    def _mark_next(self) -> None:
        if self._marks and not self._marking.busy:
            self._marking.start(self._marks.popleft(), self._marked)

    def _marked(self, response: Response[None]) -> None:
        if not response.ok:
            self._pane.tell_outcome(response)
        self._mark_next()
        self._pane.journal_changed()

    def undo(self, turn_ids: Sequence[int], path: str | None, title: str) -> None:
        def undone(undo_id: int, preview: EditPreview) -> None:
            """What is undone has been dealt with, and so has its undo. What is left has not."""
            is_whole = not (path or preview.plan.notes)
            paths = None if is_whole else [change.path for change in preview.changes]
            self._mark(partial(self._reviewer.mark, [*turn_ids, undo_id], paths, True))

        self._edits.propose(undo_request(turn_ids, path), f"Undo {title}", "Undo", undone)

    def undo_in(self, file: ReviewFile, hunk: range | None, session: str | None) -> None:
        """Undo a hunk, or without one the file."""
        path, before, after = file.change.path, file.versions.before, file.versions.after
        name = self._pane.shorten(path)
        if not (hunk and before.content is not None and after.content is not None):
            if file.turn_ids:
                self.undo(file.turn_ids, path, name)
            else:
                self._pane.tell("No agent made all of this file's change. Undo a hunk, or use git.")
            return

        def undone(response: Response[int]) -> None:
            self._pane.tell_outcome(response)
            if response.data:
                file.undone.update(n for n in hunk if n in file.change.marks)
                self._mark(partial(self._reviewer.mark, [response.data], None, True))
                self._mark(partial(self._reviewer.keep, [file], (), True))

        wanted = without_hunk(before.content, after.content, file.change.changed(hunk))
        workbench = self._pane.requests.workbench
        work = partial(undo_hunk, workbench, path, after.content, wanted, session)
        shown = file.change.lines[hunk.start : hunk.stop]
        lines = patch_lines("\n".join(line.sign + line.text for line in shown))
        start = partial(self._undoing.start, work, undone)
        self._pane.ask(f"Undo this hunk of {name}", lines, "Undo", start)

    def commit(self, worktree: str | None, suggestion: str) -> None:
        """Ask for a message, show the reviewed files, and commit them on `y`."""
        find = partial(self._reviewer.committable, worktree)

        def found(response: Response[list[ReviewFile]]) -> None:
            if files := response.data:
                question = TextQuestion("Commit message", suggestion)
                self._pane.app.push_screen(question, partial(confirm, files))
            elif response.ok:
                self._pane.tell("No uncommitted file is wholly reviewed. Space keeps a change.")
            else:
                self._pane.tell_outcome(response)

        def confirm(files: list[ReviewFile], message: str | None) -> None:
            if message:
                changes = (file.change for file in files)
                names = (label(CHANGE_SIGNS[c.change], self._pane.shorten(c.path)) for c in changes)
                start = partial(
                    self.committing.start, partial(run, files, message), self._committed
                )
                title = f"Commit {count(len(files), 'reviewed file')}"
                self._pane.ask(title, [label((message, "name")), label(), *names], "Commit", start)

        def run(files: list[ReviewFile], message: str, call: Call) -> Response[str]:
            if not {f.versions for f in files} <= {f.versions for f in find(call).data or ()}:
                words = "A file has changed since it was reviewed."
                return Response.refusal(ToolError(Fault.INVALID_ARGUMENT, words))
            paths = [file.change.path for file in files]
            return commit(self._pane.requests.workbench, paths, message, call)

        if not self.committing.busy:
            self.committing.start(find, found)

    def _committed(self, response: Response[str]) -> None:
        if response.ok:
            self._pane.tell_outcome(response)
        else:
            self._pane.ask("Nothing was committed", problems(response))
        self._pane.journal_changed()
