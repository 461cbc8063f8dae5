"""The rows of the timeline, and of one turn's parts, each with the page that it opens."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text

from workbench.core.text import count
from workbench.screens.labels import Piece, Place, clock, duration, explained, label, sign
from workbench.screens.rows import Row
from workbench.screens.turns import pages
from workbench.service.reviewing import HookRun, LoggedCall, LooseCalls, Turn, TurnFile, TurnHeader

Entry = TurnHeader | LooseCalls
Shorten = Callable[[str], str]

_STATUS: dict[str, Piece] = {
    "open": ("▶ working", "info"),
    "passed": ("✓ passed", "good"),
    "failed": ("✗ failed", "error"),
    "unchecked": ("! unchecked", "warning"),
    "interrupted": ("– interrupted", "muted"),
}
_CHANGES: dict[str, Piece] = {
    "added": ("A ", "good"),
    "modified": ("M ", "warning"),
    "deleted": ("D ", "error"),
}
_KINDS = {"rerun": "rerun", "changes": "your changes"}


class TurnPart(NamedTuple):
    title: str
    page: Callable[[], Sequence[Text]]
    urgency: int
    """The part with the most is shown unasked."""


def timeline_rows(entries: Sequence[Entry]) -> list[Row[Entry]]:
    return [
        Row((type(entry), entry.id), partial(_summary, entry), entry, aside=_when(entry))
        for entry in entries
    ]


def _when(entry: Entry) -> Piece:
    return (clock(entry.started), "muted")


def _summary(entry: Entry) -> Text:
    if isinstance(entry, LooseCalls):
        return label(("· ", "muted"), count(len(entry.calls), "call"), (" outside turns", "muted"))
    facts = [count(entry.file_count, "file")]
    facts += [count(entry.call_count, "call")] if entry.call_count else []
    who = _KINDS.get(entry.kind) or (entry.session or "")[:12]
    return label(
        _STATUS[entry.status], f" #{entry.id} ", (" · ".join(filter(None, [*facts, who])), "muted")
    )


def part_rows(turn: Turn, shorten: Shorten) -> Iterator[Row[TurnPart]]:
    notes = [note for note in turn.diagnostics if note.code not in pages.SHOWN_AS_RUNS]
    for number, note in enumerate(notes):
        urgency = 3 if note.severity == "error" else 0
        text = label(sign(note.severity), note.message.partition("\n")[0])
        place = Place(note.path, note.line or 1) if note.path else None
        yield Row(
            ("note", number), text, TurnPart(note.code, partial(explained, note), urgency), place
        )
    yield from _section("Hooks", _run_rows(turn, shorten))
    yield from _section("Files", [_file_row(file, shorten) for file in turn.files])
    yield from call_rows(turn.calls)


def call_rows(calls: Sequence[LoggedCall]) -> Iterator[Row[TurnPart]]:
    rows = [
        Row(
            ("call", call.started, call.name),
            partial(label, _outcome(call), (call.name, "name"), " ", call.summary),
            TurnPart(call.name, partial(pages.call_page, call), 0),
            aside=(duration(call.duration_ms) if call.duration_ms else "", "muted"),
            depth=1,
        )
        for call in calls
    ]
    return _section("Tool calls", rows)


def _outcome(call: LoggedCall) -> Piece:
    return ("✓ ", "good") if call.ok else sign("error")


def _section(title: str, rows: Sequence[Row[TurnPart]]) -> Iterator[Row[TurnPart]]:
    if rows:
        yield Row(title, label((title, "heading"), (f" {len(rows):,}", "muted")), fold="open")
        yield from rows


def _run_rows(turn: Turn, shorten: Shorten) -> list[Row[TurnPart]]:
    rows = []
    seen: Counter[str] = Counter()
    for run in turn.runs:
        seen[run.hook] += 1
        part = TurnPart(
            f"{run.hook} hook", partial(pages.run_page, run, shorten), _urgency(run, turn)
        )
        text = label(
            pages.RUN_STATUS[run.status], (f" {run.hook} ", "muted"), pages.short_command(run)
        )
        place = Place(run.files[0]) if run.files else None
        aside = (duration(run.duration_ms), "muted")
        rows.append(Row((run.hook, seen[run.hook]), text, part, place, aside, depth=1))
    return rows


def _urgency(run: HookRun, turn: Turn) -> int:
    """A failure that the agent has since mended is history."""
    if run.status == "passed" or turn.status == "passed":
        return 0
    return 4 if run.hook == "onStop" else 2


def _file_row(file: TurnFile, shorten: Shorten) -> Row[TurnPart]:
    marks = Counter(line[:1] for line in (file.patch or "").split("\n"))
    size = label((f"+{marks['+']}", "good"), " ", (f"-{marks['-']}", "error")) if file.patch else ""
    return Row(
        ("file", file.path),
        label(_CHANGES[file.change], shorten(file.path)),
        TurnPart(shorten(file.path), partial(pages.patch_page, file), 1),
        Place(file.path, pages.first_changed_line(file.patch or "")),
        size,
        depth=1,
    )
