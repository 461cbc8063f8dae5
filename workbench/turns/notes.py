"""Wording the person's notes for an agent, and handing each over exactly once."""

import sqlite3
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from workbench.checking.wording import MAX_REPORT_CHARACTERS, shorten
from workbench.core.rendering import relative
from workbench.core.text import count, printable
from workbench.journal import notes
from workbench.journal.notes import Note, Recipient
from workbench.turns.tracking.agent_turn import AgentTurn

HEADING = "The user is reviewing your changes in workbench, and sent you this."
# Hosts cut a long reply, so these leave room in one for a note and for what the checks said.
MAX_TEXT_BYTES = 4000
MAX_QUOTE_BYTES = 1500
MAX_DELIVERY_BYTES = 6000

TakesNotes = Annotated[
    bool, Meta(description="False where the agent will not get `feedback`, as in a subagent.")
]


def worded(note: Note, cwd: Path) -> str:
    place = printable(relative(note.path, cwd))
    if note.line:
        place += f":{note.line}" + (f"-{note.end_line}" if note.end_line > note.line else "")
    quote = "\n".join(f"> {line}" for line in note.quote.split("\n")) if note.quote else ""
    if len(quote.encode()) > MAX_QUOTE_BYTES:
        start = quote.encode()[:MAX_QUOTE_BYTES].decode(errors="ignore")
        quote = f"{start} [... the rest of the quote is left out]"
    return "\n".join(filter(None, (place, quote, note.text)))


def take_notes(connection: sqlite3.Connection, turn: AgentTurn) -> str | None:
    """Take as many whole notes as fit in one reply. The others wait for the next event."""
    unread = notes.unread(connection, Recipient(turn.root, turn.name or ""))
    told: list[str] = []
    for note in unread:
        words = worded(note, turn.context.roots.cwd)
        if told and len("\n\n".join([*told, words]).encode()) > MAX_DELIVERY_BYTES:
            rest = count(len(unread) - len(told), "more note")
            told.append(f"Your next tool call or stop brings {rest}.")
            break
        told.append(words)
        notes.mark_delivered(connection, note, keeps_words=turn.context.config.journal.keep_prompts)
    return "\n\n".join([HEADING, *told]) if told else None


def deliver_notes(turn: AgentTurn) -> str | None:
    """Take the notes in a write of their own. If that fails, they stay unread."""
    taken = []
    is_recorded = turn.record(lambda connection: taken.append(take_notes(connection, turn)))
    return taken[0] if is_recorded else None


def with_notes(report: str | None, told: str | None) -> str | None:
    """Join a report and notes within a host's limit. Only the report is shortened."""
    if not (report and told):
        return report or told
    return f"{shorten(report, MAX_REPORT_CHARACTERS - len(told.encode()))}\n\n{told}"
