"""The rows of the prompts, of what needs the user, and of one prompt's steps."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text

from workbench.core.text import count
from workbench.screens.diff.listing import CHANGE_SIGNS, first_place, size_label
from workbench.screens.labels import Piece, Place, age, duration, explained, headline, label, sign
from workbench.screens.rows import Row
from workbench.screens.turns import pages
from workbench.service.diffs import FileChange
from workbench.service.problems import (
    SHOWN_AS_RUNS,
    Mention,
    Problem,
    mention_at,
    mention_in,
    short_command,
)
from workbench.service.prompts import Prompt
from workbench.service.reviewing import HookRun, LoggedCall, LooseCalls, Overview, Turn, TurnHeader

MAX_AGENT_WIDTH = 16

Shorten = Callable[[str], str]

_STATUS: dict[str, Piece] = {
    "open": ("▶ ", "info"),
    "passed": ("✓ ", "good"),
    "failed": ("✗ ", "error"),
    "unchecked": ("? ", "warning"),
    "interrupted": ("– ", "muted"),
}


class Selection(NamedTuple):
    prompt: Prompt
    turn: TurnHeader | None = None
    """Set for the row of one try. Else all of the prompt is meant."""

    @property
    def turn_ids(self) -> list[int]:
        return [self.turn.id] if self.turn else [turn.id for turn in self.prompt.turns]


Entry = Selection | LooseCalls


class TurnPart(NamedTuple):
    title: str
    page: Callable[[], Sequence[Text]] | None
    """None for a file, which the diff shows."""


def prompt_rows(overview: Overview) -> list[Row[Entry]]:
    rows: list[Row[Entry]] = []
    loose = sorted(overview.loose_calls, key=lambda calls: calls.id)
    for prompt in overview.prompts:
        while loose and loose[-1].id >= prompt.id:
            rows.append(_loose_row(loose.pop()))
        row: Row[Entry] = Row(prompt.id, partial(_prompt_text, prompt), Selection(prompt))
        row.aside = partial(_prompt_aside, prompt, overview.retry_budget)
        row.words = f"{prompt.title} {prompt.agent} {prompt.last.status}"
        rows.append(row)
        if prompt.turns[1:]:
            row.fold = "closed"
            rows += (_try_row(prompt, turn) for turn in prompt.turns)
    return rows + [_loose_row(calls) for calls in reversed(loose)]


def _prompt_text(prompt: Prompt) -> Text:
    status = _STATUS[prompt.last.status]
    if prompt.last.kind == "edit":
        status = ("± ", "muted")
    elif prompt.last.status == "passed" and prompt.last.finding_count:
        status = sign("warning")
    elif prompt.last.status == "open" and not prompt.is_working:
        status = _STATUS["interrupted"]
    return label(status, (prompt.title, "muted" if prompt.is_reviewed else ""))


def _prompt_aside(prompt: Prompt, retry_budget: int) -> Text:
    note: Piece = (age(prompt.last.active or prompt.last.started), "muted")
    if prompt.is_working and prompt.last.retry:
        note = (f"retry {prompt.last.retry}/{max(retry_budget, prompt.last.retry)}", "warning")
    elif prompt.is_reviewed:
        note = ("reviewed", "good")
    agent = label((prompt.agent, "path"))
    agent.truncate(MAX_AGENT_WIDTH, overflow="ellipsis")
    return label(agent, " ", note)


def _try_row(prompt: Prompt, turn: TurnHeader) -> Row[Entry]:
    name = f"retry {turn.retry}" if turn.retry else "first try"
    text = partial(label, _STATUS[turn.status], name, (f"  {turn.summary}", "muted"))
    return Row(("try", turn.id), text, Selection(prompt, turn), depth=1)


def _loose_row(loose: LooseCalls) -> Row[Entry]:
    text = label((f"· {count(len(loose.calls), 'call')} outside turns", "muted"))
    return Row(("loose", loose.id), text, loose, aside=(age(loose.started), "muted"))


def place_of(mention: Mention | None) -> Place | None:
    return Place(mention.path, mention.line, mention.column) if mention else None


def problem_rows(problems: Sequence[Problem]) -> Iterator[Row[Problem]]:
    """Two lines each: what it is, and then its place with the first words of its output."""
    for problem in problems:
        key = (problem.prompt_id, problem.title, problem.mention)
        place = place_of(problem.mention)
        yield Row(key, label(sign(problem.severity), problem.title), problem, place)
        mention = problem.mention
        where = f"{os.path.basename(mention.path)}:{mention.line} " if mention else ""
        if words := label((where, "path"), (mention.text if mention else problem.detail, "muted")):
            yield Row((key, 2), label("  ", words), problem, continues=True)


def part_rows(
    turns: Sequence[Turn], changes: Sequence[FileChange], shorten: Shorten
) -> Iterator[Row[TurnPart]]:
    """`changes` may reach beyond the turns, to all the agent's work or all that is unseen."""
    yield from _section("Files", _file_rows(turns, changes, shorten))
    notes = [note for note in turns[-1].diagnostics if note.code not in SHOWN_AS_RUNS]
    checks = [_run_row(run, shorten) for turn in turns for run in turn.runs]
    for note in dict.fromkeys(notes):
        place = place_of(mention_at(note.path, note.line, note.column))
        part = TurnPart(note.code, partial(explained, note))
        where = f"{os.path.basename(place.path)}:{note.line}" if place and note.line else ""
        checks.append(Row(note, headline(note), part, place, (where, "muted"), depth=1))
    yield from _section("Checks", checks)
    yield from call_rows([call for turn in turns for call in turn.calls])


def call_rows(calls: Sequence[LoggedCall]) -> Iterator[Row[TurnPart]]:
    rows = [
        Row(
            ("call", call.started, call.name),
            partial(label, _outcome(call), (call.name, "name"), " ", call.summary),
            TurnPart(call.name, partial(pages.call_page, call)),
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


def _run_row(run: HookRun, shorten: Shorten) -> Row[TurnPart]:
    return Row(
        ("run", run.started, run.command),
        label(pages.RUN_STATUS[run.status], " ", short_command(run)),
        TurnPart(f"{run.hook} hook", partial(pages.run_page, run, shorten)),
        place_of(mention_in(run)),
        depth=1,
    )


def _file_rows(
    turns: Sequence[Turn], changes: Sequence[FileChange], shorten: Shorten
) -> list[Row[TurnPart]]:
    files = [file for turn in turns for file in turn.files]
    shared = {file.path for file in files if file.owner == "shared"}
    reviewed = {f.path for f in files} - {f.path for f in files if not f.reviewed}
    rows = []
    for change in changes:
        folder, name = os.path.split(shorten(change.path))
        mark = ("✓ ", "good") if change.path in reviewed else CHANGE_SIGNS[change.change]
        note = (" shared", "warning") if change.path in shared else ""
        text = label(mark, name, note, (f" {folder}", "muted"))
        size, part = size_label(change.added, change.removed), TurnPart(change.path, None)
        rows.append(Row(("file", change.path), text, part, first_place(change), size, depth=1))
    return rows
