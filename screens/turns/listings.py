"""The rows of the agents, of the prompts, and of one change's parts."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text

from workbench.core.text import count
from workbench.screens.diff.listing import (
    CHANGE_SIGNS,
    NEVER_RAN,
    first_place,
    size_label,
    state_label,
)
from workbench.screens.labels import (
    Piece,
    Place,
    age,
    clock,
    duration,
    explained,
    headline,
    label,
    paragraphs,
    sign,
)
from workbench.screens.rows import Row
from workbench.screens.turns import pages
from workbench.screens.turns.marks import mark, prompt_state, state_of
from workbench.service.inbox import Agent
from workbench.service.notes import Note
from workbench.service.problems import (
    SHOWN_AS_RUNS,
    Mention,
    Problem,
    mention_at,
    mention_in,
    short_command,
)
from workbench.service.prompts import Prompt
from workbench.service.review_files import ReviewFile
from workbench.service.reviewing import (
    HookRun,
    LoggedCall,
    LooseCalls,
    Overview,
    Review,
    TurnHeader,
)

MAX_AGENT_WIDTH = 12

Shorten = Callable[[str], str]

_AGENT_STYLES = {"ready for review": "good", "idle": "muted"}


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
    page: Callable[[], Sequence[Text]] | None = None
    """None for what the diff shows."""
    file: ReviewFile | None = None
    problem: Problem | None = None
    is_risk: bool = False


def agent_rows(overview: Overview) -> list[Row[Agent]]:
    """Only what needs the person is red."""
    rows = []
    for agent in overview.agents:
        turn, words = agent.prompt.last, agent.need or agent.state
        if agent.state == "retrying":
            retry = turn.retry + (turn.status != "open")
            words += f" {retry}/{max(overview.retry_budget, retry)}"
        style = "error" if agent.need else _AGENT_STYLES.get(agent.state, "info")
        title = (f"  {agent.prompt.title}", "muted")
        text = label(("● ", style), (agent.prompt.agent, "name"), " ", (words, style), title)
        rows.append(Row(agent.prompt.agent_key, text, agent, aside=(age(agent.since), "muted")))
    return rows


def unseen_label(files: Sequence[ReviewFile]) -> str:
    changes = ((file.change, file.kept | file.undone) for file in files)
    signs = [c.lines[n].sign for c, settled in changes for n in c.marks if n not in settled]
    size = size_label(signs.count("+"), signs.count("-")).plain
    return f"unseen: {count(len(files), 'file')} {size}" if files else "nothing unseen"


def prompt_rows(overview: Overview) -> list[Row[Entry]]:
    rows: list[Row[Entry]] = []
    loose = sorted(overview.loose_calls, key=lambda calls: calls.id)
    for prompt in overview.prompts:
        while loose and loose[-1].id >= prompt.id:
            rows.append(_loose_row(loose.pop()))
        row: Row[Entry] = Row(prompt.id, partial(_prompt_text, prompt), Selection(prompt))
        row.aside = partial(_prompt_aside, prompt)
        row.words = f"{prompt.title} {prompt.agent} {prompt_state(prompt)}"
        rows.append(row)
        if prompt.turns[1:]:
            row.fold = "closed"
            rows += (_try_row(prompt, turn) for turn in prompt.turns)
    return rows + [_loose_row(calls) for calls in reversed(loose)]


def _prompt_text(prompt: Prompt) -> Text:
    state = prompt_state(prompt)
    return label(mark(state), (prompt.title, "muted" if prompt.is_reviewed else ""))


def _prompt_aside(prompt: Prompt) -> Text:
    note = "undone" if prompt.is_undone else "reviewed" if prompt.is_reviewed else ""
    agent = label((prompt.agent, "path"))
    agent.truncate(MAX_AGENT_WIDTH, overflow="ellipsis")
    return label((note, "muted")) if note else agent


def _try_row(prompt: Prompt, turn: TurnHeader) -> Row[Entry]:
    name = f"retry {turn.retry}" if turn.retry else "first try"
    text = partial(label, mark(state_of(turn)), name, (f"  {turn.summary}", "muted"))
    return Row(("try", turn.id), text, Selection(prompt, turn), depth=1)


def _loose_row(loose: LooseCalls) -> Row[Entry]:
    text = label((f"· {count(len(loose.calls), 'call')} outside turns", "muted"))
    return Row(("loose", loose.id), text, loose, aside=(age(loose.started), "muted"))


def place_of(mention: Mention | None) -> Place | None:
    return Place(mention.path, mention.line, mention.column) if mention else None


def part_rows(review: Review, sent: Sequence[Note], shorten: Shorten) -> Iterator[Row[TurnPart]]:
    """The risks come first, then the files in their reading order, and then the record."""
    turns = review.turns if review.subject.scope == "prompt" or review.subject.is_of_tree else []
    yield from (_problem_row(each) for each in review.problems if each.severity != "info")
    for file in review.files:
        yield from _unrun_rows(file)
    yield from (_problem_row(each) for each in review.problems if each.severity == "info")
    shared = {file.path for turn in review.turns for file in turn.files if file.owner == "shared"}
    groups: dict[str, list[Row[TurnPart]]] = {"": []}
    for file in review.files:
        row = _file_row(file, shorten, is_shared=file.change.path in shared)
        groups.setdefault(file.group, []).append(row)
    for group, rows in groups.items():
        if group:
            title = label((f"{group}, {count(len(rows), 'file')}", "muted"))
            yield Row(group, title, fold="closed" if groups[""] else "open")
        yield from rows
    yield from _section("Notes", [*map(_note_row, sent)])
    told = {*SHOWN_AS_RUNS, *(getattr(each.source, "code", "") for each in review.problems)}
    notes = [note for turn in turns[-1:] for note in turn.diagnostics if note.code not in told]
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
    return ("· ", "muted") if call.ok else sign("error")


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


def _problem_row(problem: Problem) -> Row[TurnPart]:
    mention, part = problem.mention, TurnPart(problem.title, problem=problem, is_risk=True)
    where = f" {os.path.basename(mention.path)}:{mention.line} " if mention else " "
    words = (mention.text if mention else problem.detail, "muted")
    text = label(sign(problem.severity), problem.title, (where, "path"), words)
    return Row((problem.title, mention), text, part, place_of(mention))


def _unrun_rows(file: ReviewFile) -> Iterator[Row[TurnPart]]:
    change, unrun = file.change, file.unrun or set()
    for hunk in change.hunks if unrun else ():
        if lines := [change.lines[n].new for n in hunk if n in unrun]:
            where = f" {os.path.basename(change.path)}:{lines[0]}"
            words = f"{NEVER_RAN} {count(len(lines), 'line')} never ran"
            text, place = label((words, "warning"), (where, "path")), Place(change.path, lines[0])
            yield Row(place, text, TurnPart(where, is_risk=True), place)


def _note_row(note: Note) -> Row[TurnPart]:
    state = f"delivered {clock(note.delivered)}" if note.delivered else "unread"
    text = label((f"{state} ", "muted" if note.delivered else "info"), note.text)
    part = TurnPart(f"Note, {state}", partial(paragraphs, f"{note.quote}\n\n{note.text}".strip()))
    return Row(("note", note.id), text, part, Place(note.path, note.line or 1), depth=1)


def _file_row(file: ReviewFile, shorten: Shorten, *, is_shared: bool) -> Row[TurnPart]:
    change = file.change
    folder, name = os.path.split(shorten(change.path))
    notes = (state_label(file), (" shared" * is_shared, "warning"), (f" {folder}", "muted"))
    text = label(CHANGE_SIGNS[change.change], name, *notes)
    size, part = size_label(change.added, change.removed), TurnPart(change.path, file=file)
    return Row(("file", change.path), text, part, first_place(change), size, depth=bool(file.group))
