"""The person's comments: drafted on lines of the diff, and sent together."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from workbench.core.response import Response
from workbench.core.text import count, printable
from workbench.screens.dialogs import TextQuestion
from workbench.screens.pane import Pane
from workbench.screens.turns.boxes import ReviewDiff
from workbench.service.notes import Draft, Note, Notes


class Comment(NamedTuple):
    draft: Draft
    session: str | None
    """None stands for whoever last changed the file."""


class Commenting:
    def __init__(self, pane: Pane, changed: Callable[[], None]) -> None:
        self.unsent: list[Comment] = []
        self.notes = Notes(pane.requests.workbench)
        self._pane, self._changed = pane, changed
        self._sending = pane.channel()

    def comment(self, diff: ReviewDiff, session: str | None) -> None:
        """Ask for a comment on the chosen lines, or on the hunk under a heading."""
        if (spot := diff.value) is None:
            self._pane.tell("There is no line to comment on.")
            return
        change, rows = spot.file.change, diff.chosen_rows()
        spots = (row.value for row in rows if row.value and row.value.file is spot.file)
        lines = [each.line for each in spots if each.line and not each.left]
        if not lines and change.hunks:
            lines = [change.lines[n] for n in spot.hunk or change.hunks[0]]
        numbers = [max(1, line.new) for line in lines if line.sign in "+ "]
        numbers = numbers or [max(1, lines[0].new) if lines else 1]
        has_removed = any(line.sign == "-" for line in lines)
        quote = "\n".join(line.sign * has_removed + line.text for line in lines)
        new = Comment(Draft(change.path, numbers[0], numbers[-1], "", quote), session)
        same = (c for c in self.unsent if c._replace(draft=c.draft._replace(text="")) == new)
        old = next(same, new)

        def answered(text: str | None) -> None:
            diff.range_start = None
            if text is not None:
                self.unsent = [each for each in self.unsent if each is not old]
                self.unsent += [Comment(new.draft._replace(text=text), session)] if text else []
            self._changed()

        span = "-".join(map(str, dict.fromkeys((numbers[0], numbers[-1]))))
        title = f"Comment on {self._pane.shorten(change.path)}:{span}"
        self._pane.app.push_screen(TextQuestion(title, old.draft.text), answered)

    def send(self) -> None:
        if not self.unsent:
            self._pane.tell("There is no comment to send. In the diff, c writes one.")
        elif not self._sending.busy:
            session = self.unsent[0].session
            batch = [each for each in self.unsent if each.session == session]
            work = partial(self.notes.send, [each.draft for each in batch], session)
            self._sending.start(work, partial(self._sent, batch))

    def _sent(self, batch: list[Comment], response: Response[list[Note]]) -> None:
        if not response.ok:
            self._pane.tell_outcome(response)
            self._pane.tell("The comments are kept, and Y copies them.")
            return
        if any(
            note.text != each.draft.text
            for note, each in zip(response.data or (), batch, strict=False)
        ):
            self._pane.tell_outcome(response)
        self.unsent = [each for each in self.unsent if each not in batch]
        self._changed()
        if self.unsent:
            self.send()

    def copy(self, sent: list[Note]) -> None:
        """Copy all that no agent has read."""
        unread = (n for n in sent if n.kind == "remark" and not n.delivered)
        drafts = [Draft(n.path, n.line, n.end_line, n.text, n.quote) for n in unread]
        if drafts := [*drafts, *(each.draft for each in self.unsent)]:
            self._pane.app.copy_to_clipboard(printable(self.notes.as_text(drafts)))
        self._pane.tell(f"Copied {count(len(drafts), 'comment')}")
