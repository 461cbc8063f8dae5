"""The journal's turns as a person thinks of them: prompts, agents, and what needs attention."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from workbench.journal.calls import IDLE_SECONDS
from workbench.journal.records import TurnHeader

MAX_SHOWN_AGENT_AGE_SECONDS = 3600

_KINDS = {"rerun": "Rerun of the hooks", "changes": "Check of your changes", "edit": "An edit"}


class Prompt(NamedTuple):
    turns: tuple[TurnHeader, ...]
    """The first, and then its retries."""

    @property
    def id(self) -> int:
        return self.turns[0].id

    @property
    def last(self) -> TurnHeader:
        return self.turns[-1]

    @property
    def last_checked(self) -> TurnHeader | None:
        checked = (t for t in reversed(self.turns) if t.status not in ("open", "interrupted"))
        return next(checked, None)

    @property
    def title(self) -> str:
        first = self.turns[0]
        if first.kind == "edit" and first.summary:
            return first.summary
        return " ".join((first.prompt or "")[:500].split()) or _KINDS.get(
            first.kind, f"Turn #{first.id}"
        )

    @property
    def agent_key(self) -> tuple[bool, str | None, str | None]:
        return self.last.kind == "agent", self.last.session, self.last.worktree

    @property
    def agent(self) -> str:
        """Such as `claude`, or `claude@fix` in a worktree."""
        turn = self.last
        name = (turn.host or (turn.session or "agent")[:8]) if turn.kind == "agent" else "you"
        return f"{name}@{os.path.basename(turn.worktree)}" if turn.worktree else name

    @property
    def is_working(self) -> bool:
        return self.last.status == "open" and time.time() - self.last.active < IDLE_SECONDS

    @property
    def was_just_sent_back(self) -> bool:
        turn = self.last
        is_recent = time.time() - turn.active < IDLE_SECONDS
        return turn.kind == "agent" and turn.status == "failed" and is_recent

    @property
    def is_reviewed(self) -> bool:
        marks = [turn.reviewed for turn in self.turns if turn.file_count]
        return bool(marks) and all(marks)


class AgentState(NamedTuple):
    name: str
    state: Literal["working", "needs you", "done"]


def prompts_of(turns: Iterable[TurnHeader]) -> list[Prompt]:
    """Newest first, as `turns` are."""
    groups: dict[int, list[TurnHeader]] = {}
    for turn in turns:
        groups.setdefault(turn.request or turn.id, []).insert(0, turn)
    return [Prompt(tuple(groups[request])) for request in sorted(groups, reverse=True)]


def unsettled(prompts: Sequence[Prompt]) -> Iterator[tuple[Prompt, bool]]:
    """The prompts that need a person, each with whether its failure still stands.

    The same agent's next check settles a failure. Only a review settles an audit finding.
    Marks are on files, so a prompt that has none counts as reviewed once a later one is.
    """
    checked_since = set()
    last_reviewed_start = max((p.turns[0].started for p in prompts if p.is_reviewed), default=0)
    for prompt in prompts:
        if (turn := prompt.last_checked) is None or turn.kind == "edit":
            continue
        is_failing = turn.status != "passed" and prompt.agent_key not in checked_since
        if turn.file_count:
            checked_since.add(prompt.agent_key)
        is_settled = prompt.is_reviewed
        if not any(each.file_count for each in prompt.turns):
            is_settled = last_reviewed_start > (turn.ended or turn.active)
        if (is_failing or turn.finding_count) and not is_settled:
            yield prompt, is_failing


def agent_states(prompts: Sequence[Prompt]) -> list[AgentState]:
    needy = {prompt.agent_key for prompt, _ in unsettled(prompts)}
    latest = {p.agent_key: p for p in reversed(prompts) if p.last.kind == "agent"}
    states = []
    for key, prompt in sorted(latest.items(), key=lambda entry: -entry[1].id):
        if prompt.is_working:
            states.append(AgentState(prompt.agent, "working"))
        elif key in needy:
            states.append(AgentState(prompt.agent, "needs you"))
        elif time.time() - prompt.last.active < MAX_SHOWN_AGENT_AGE_SECONDS:
            states.append(AgentState(prompt.agent, "done"))
    return sorted(dict.fromkeys(states), key=lambda each: each.state == "done")
