"""The person's notes to agents, for the UI."""

from collections.abc import Sequence
from functools import partial

from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.journal import notes
from workbench.journal.database import Journal
from workbench.journal.notes import Note
from workbench.service.workbench import Call, Workbench
from workbench.turns.notes import worded
from workbench.turns.tools.note import Draft, send
from workbench.turns.tracking.agent_turn import root_key, session_root_key

__all__ = ["Draft", "Note"]


class Notes:
    def __init__(self, workbench: Workbench) -> None:
        self._workbench = workbench

    def send(
        self, drafts: Sequence[Draft], session: str | None, call: Call
    ) -> Response[list[Note]]:
        return self._workbench.perform(partial(send, drafts=drafts, session=session), call)

    def sent(self, call: Call) -> Response[list[Note]]:
        """List the project's remarks and told undos, oldest first."""
        return self._workbench.ask(_sent, call)

    def as_text(self, drafts: Sequence[Draft]) -> str:
        """Word the notes for pasting to an agent that has no hooks."""
        cwd = self._workbench.roots.cwd

        def word(draft: Draft) -> str:
            note = self._workbench.ask(lambda _: draft.as_note(cwd / draft.path))
            return worded(note.data or draft._replace(quote="").as_note(cwd / draft.path), cwd)

        return "\n\n".join(map(word, drafts))


def _sent(context: Context) -> list[Note]:
    roots = root_key(context), session_root_key(context, "any name")
    with context.resources.get(Journal).reading() as connection:
        return notes.of_project(connection, *roots)
