"""`note`: send a remark on some lines to the agent that wrote them."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta

from workbench.core.diagnostics import Fault, ToolError, unknown_name
from workbench.core.masking import MASK
from workbench.core.response import Response
from workbench.core.roots import canonical
from workbench.core.text import count, printable, some, source_lines
from workbench.core.tool import Context, Tool
from workbench.core.worktrees import sibling_holding
from workbench.files.file_state import read_state
from workbench.journal import notes, sessions
from workbench.journal.database import Journal
from workbench.journal.notes import Note, Recipient
from workbench.turns.notes import MAX_TEXT_BYTES
from workbench.turns.tracking.agent_turn import SessionParams, session_root_key

LineNumber = Annotated[int, Meta(ge=1, le=10**9)]


class NoteParams(SessionParams, kw_only=True):
    path: Annotated[str, Meta(min_length=1)]
    line: LineNumber
    end_line: LineNumber | None = None
    text: Annotated[str, Meta(description="The remark.")]


class Draft(NamedTuple):
    path: str
    line: int
    end_line: int | None
    text: str
    quote: str | None = None
    """The code as the person saw it, or None to read it from the file."""

    def as_note(self, path: Path) -> Note:
        last = self.end_line or self.line
        quote = _lines_of(path, self.line, last) if self.quote is None else self.quote
        text, quote = (each.replace("\r\n", "\n").strip("\n") for each in (self.text, quote))
        return Note(0, "remark", None, str(path), self.line, last, text, quote)


def send(context: Context, drafts: Sequence[Draft], session: str | None) -> Response[list[Note]]:
    """Send all of the notes or none. Without a session, each goes to its file's last author."""
    written = [draft.as_note(_own_path(context, draft.path)) for draft in drafts]
    for note in written:
        if not note.text.strip() or len(printable(note.text).encode()) > MAX_TEXT_BYTES:
            message = f"A note needs text, of at most {MAX_TEXT_BYTES:,} bytes. Split a longer one."
            raise ToolError(Fault.INVALID_ARGUMENT, message, path=note.path, line=note.line)
    with context.resources.get(Journal).writing() as connection:
        sent = [
            notes.add(connection, _recipient(connection, context, note.path, session), note)
            for note in written
        ]
    names = some(dict.fromkeys(note.session or "the agent" for note in sent))
    summary = f"{count(len(sent), 'note')} will reach {names} at its next tool call, stop or prompt"
    if any(MASK in note.text for note in sent):
        summary += f", with {MASK} for what looked like a secret"
    return Response(sent, summary)


def _own_path(context: Context, name: str) -> Path:
    path = canonical(name, context.roots.cwd)
    if not sibling_holding(context.roots.project, path):
        context.roots.resolve(path, own_only=True, must_exist=False)
    return path


def _lines_of(path: Path, first: int, last: int) -> str:
    content = read_state(path).content
    if content is None or b"\0" in content:
        message = f"{path} is missing, too large or no text file, so it cannot be quoted."
        fault = Fault.INVALID_ARGUMENT if path.exists() else Fault.PATH_NOT_FOUND
        raise ToolError(fault, message, path=str(path))
    lines = source_lines(content.removesuffix(b"\n").removesuffix(b"\r"))
    if not first <= last <= len(lines):
        message = f"{path} has {count(len(lines), 'line')}: {first}-{last} is no range of them."
        raise ToolError(Fault.INVALID_ARGUMENT, message, path=str(path))
    return "\n".join(lines[first - 1 : last])


def _recipient(
    connection: sqlite3.Connection, context: Context, path: str, session: str | None
) -> Recipient:
    if not session and (author := notes.last_to_change(connection, Path(path))):
        return author
    root = session_root_key(context, "any name")
    known = [name for name in sessions.waiting_since(connection, root) if name]
    if session and session in known:
        return Recipient(root, session)
    if session:
        raise ToolError(Fault.INVALID_ARGUMENT, unknown_name("session", session, known))
    advice = f"Name a session: {some(known)}." if known else None
    message = f"No agent has changed {path}, so it is not known whom to tell."
    raise ToolError(Fault.INVALID_ARGUMENT, message, path=path, advice=advice)


def _note(context: Context, params: NoteParams) -> Response[Note]:
    draft = Draft(params.path, params.line, params.end_line, params.text)
    sent = send(context, [draft], params.session)
    assert sent.data
    return Response(sent.data[0], sent.summary)


NOTE = Tool(
    name="note",
    description="Send a remark on some lines to an agent: by default the one that last changed "
    "the file. It arrives once, with the code quoted, at its next tool call, stop or prompt.",
    params=NoteParams,
    result=Note,
    run=_note,
    render=lambda result: (),
    lane="ordered",
    read_only=False,
    for_model=False,
)
