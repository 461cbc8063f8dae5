"""`turn_log`: the journal's turns, newest first."""

import time
from collections.abc import Iterator

from workbench.checking import wording
from workbench.core.paging import DEFAULT_RESULTS, MaxResults, Offset, rest_hint
from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.text import around, count
from workbench.core.tool import Context, Tool
from workbench.journal import history
from workbench.journal.database import Journal
from workbench.journal.records import Turn
from workbench.turns.tracking.agent_turn import SessionParams, root_key

MAX_PAGE_CHARACTERS = 16_000_000


class LogParams(SessionParams, kw_only=True):
    max_results: MaxResults = DEFAULT_RESULTS
    offset: Offset = 0


class TurnLog(Record):
    turns: list[Turn]
    total: int


def _log(context: Context, params: LogParams) -> Response[TurnLog]:
    root, turns, room = root_key(context), [], MAX_PAGE_CHARACTERS
    with context.resources.get(Journal).reading() as connection:
        total = history.count_turns(connection, root, params.session)
        page = history.headers(connection, root, params.session, params.max_results, params.offset)
        for header in page:
            if room > 0:
                turns.append(turn := history.whole_turn(connection, header))
                room -= sum(len(file.patch or file.path) for file in turn.files)
                room -= sum(len(run.output) + len(run.command) for run in turn.runs)
    rest = rest_hint(params.offset, len(turns), total)
    return Response(
        TurnLog(turns, total),
        count(total, "turn"),
        suggestions=rest,
        truncated=bool(rest),
        found_nothing=not turns,
    )


def _render(result: TurnLog) -> Iterator[Line]:
    for turn in result.turns:
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(turn.started))
        retry = f"retry {turn.retry}" if turn.retry else None
        calls = count(turn.call_count, "tool call")
        facts = filter(
            None, (turn.status, retry, when, turn.host, turn.session, turn.worktree, calls)
        )
        yield [Span(f"Turn {turn.id}", "name"), ": ", ", ".join(facts)]
        if turn.kind == "edit":
            yield f"  {turn.summary}"
        if turn.prompt and not turn.retry:
            yield f"  asked: {_first_line(turn.prompt)}"
        for file in turn.files:
            change = "carried over" if file.origin == "carried" else file.change
            yield [f"  {change} ", Span(file.path, "path")]
        for run in turn.runs:
            command = wording.shorten(run.command, wording.MAX_COMMAND_CHARACTERS)
            yield f"  {run.hook} {wording.outcome(run)}: {command}"
        yield from (["  ", *line] for line in wording.test_lines(turn.tests))
        for finding in (*turn.findings, *turn.notices):
            yield f"  {finding.code}: {finding.message}"
        if turn.verdict:
            yield f"  verdict: {turn.verdict}"
        if turn.message:
            yield f"  said: {_first_line(turn.message)}"


def _first_line(text: str) -> str:
    return around(text.strip().partition("\n")[0], 1)


TURN_LOG = Tool(
    name="turn_log",
    description="This project's turns, newest first, with their prompts, tool calls, files, "
    "patches, hook runs, tests, findings and verdicts. Without `session`, those of every session.",
    params=LogParams,
    result=TurnLog,
    run=_log,
    render=_render,
    lane="ordered",
    for_model=False,
)
