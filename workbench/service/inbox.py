"""What each agent is doing, and whether it needs the person."""

import re
import time
from collections.abc import Sequence, Set
from typing import Literal, NamedTuple

from workbench.core.tool import Context
from workbench.journal import reviews, sessions
from workbench.journal.calls import IDLE_SECONDS
from workbench.journal.database import Journal
from workbench.service.prompts import AgentKey, Prompt, is_working, unsettled
from workbench.turns.tracking.agent_turn import session_root_key

MAX_WAIT_SECONDS = 24 * 3600

State = Literal[
    "waiting for permission", "asking", "ready for review", "retrying", "working", "idle"
]


class Agent(NamedTuple):
    prompt: Prompt
    """Its latest, or else the one whose problem stands."""
    state: State
    since: float
    need: str = ""
    """Why it cannot go on without the person. Empty if it can, or has finished well."""


def inbox(context: Context, prompts: Sequence[Prompt]) -> list[Agent]:
    """List the recent sessions, first those that need the person."""
    with context.resources.get(Journal).reading() as connection:
        sent_back = reviews.turns_sent_back(connection)
        waiting = sessions.waiting_since(connection, session_root_key(context, "any name"))
    by_agent: dict[AgentKey, list[Prompt]] = {}
    for prompt in prompts:
        if prompt.last.kind == "agent":
            by_agent.setdefault(prompt.agent_key, []).append(prompt)
    troubled = {prompt.agent_key: prompt for prompt in reversed(list(unsettled(prompts)))}
    agents = [
        _agent(own, sent_back, waiting.get(own[0].last.session), troubled.get(key))
        for key, own in by_agent.items()
    ]
    recent = (
        each
        for each in agents
        if time.time() - each.since < (IDLE_SECONDS if each.state == "idle" else MAX_WAIT_SECONDS)
    )
    return sorted(recent, key=lambda each: (not each.need, each.state == "idle"))


def _agent(
    own: Sequence[Prompt], sent_back: Set[int], waiting: float | None, troubled: Prompt | None
) -> Agent:
    prompt, turn = own[0], own[0].last
    if waiting:
        return Agent(prompt, "waiting for permission", waiting, "waiting for permission")
    is_sent_back = turn.id in sent_back and time.time() - turn.active < IDLE_SECONDS
    if is_sent_back or is_working(turn):
        is_retry = turn.status == "failed" or (turn.retry and not is_sent_back)
        return Agent(prompt, "retrying" if is_retry else "working", turn.active)
    if not prompt.is_reviewed and (question := _question(turn.message or "")):
        return Agent(prompt, "asking", turn.active, f"asking: {question}")
    if troubled and (checked := troubled.last_checked):
        fault = "has findings" if checked.finding_count else "failed its checks"
        return Agent(troubled, "ready for review", turn.active, f"{fault}, ready for review")
    unseen = next((each for each in own if each.is_unseen), None)
    return Agent(unseen or prompt, "ready for review" if unseen else "idle", turn.active)


def _question(message: str) -> str | None:
    """The question that a message ends on, though a list of choices may follow it."""
    for line in reversed(message.strip().split("\n")):
        line = line.strip(" \t\r*_")
        if asked := [s for s in re.split(r"(?<=[.!?]) +", line) if s.endswith(("?", "\uff1f"))]:
            return asked[-1]
        if line and not re.match(r"[-•]|\w[.)] ", line):
            break
    return None
