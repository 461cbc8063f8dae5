"""The journal's turns as a person thinks of them: prompts, agents, and what needs attention."""

import os
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.journal.calls import IDLE_SECONDS
from workbench.journal.records import TurnHeader

MAX_SESSION_NAME_LENGTH = 12

AgentKey = tuple[bool, str | None, str | None]

_KINDS = {"rerun": "Rerun of the checks", "changes": "Check of your changes", "edit": "An edit"}


class Prompt(NamedTuple):
    turns: tuple[TurnHeader, ...]
    """The first, and then its retries."""
    is_undone: bool = False

    @property
    def id(self) -> int:
        return self.turns[0].id

    @property
    def last(self) -> TurnHeader:
        return self.turns[-1]

    @property
    def last_checked(self) -> TurnHeader | None:
        return next(filter(is_judged, reversed(self.turns)), None)

    @property
    def title(self) -> str:
        first = self.turns[0]
        if first.kind == "edit" and first.summary:
            return first.summary
        asked = " ".join((first.prompt or "")[:500].split())
        return asked or _KINDS.get(first.kind, f"Turn #{first.id}")

    @property
    def agent_key(self) -> AgentKey:
        turn = self.last
        return turn.kind == "agent", turn.session, None if turn.session else turn.worktree

    @property
    def agent(self) -> str:
        """Such as `claude-3f2a`, or `claude-3f2a@fix` in a worktree."""
        turn, session = self.last, self.last.session or ""
        if len(session) > MAX_SESSION_NAME_LENGTH:
            session = f"{zlib.crc32(session.encode()) & 0xFFFF:04x}"
        name = "-".join(dict.fromkeys(filter(None, (turn.host, session)))) or "agent"
        name = name if turn.kind == "agent" else "you"
        return f"{name}@{os.path.basename(turn.worktree)}" if turn.worktree else name

    @property
    def is_unseen(self) -> bool:
        return not self.is_undone and bool(unseen_turn_ids([self]))

    @property
    def is_reviewed(self) -> bool:
        marks = [turn.reviewed for turn in self.turns if turn.file_count]
        return bool(marks) and all(marks)


def is_working(turn: TurnHeader) -> bool:
    return turn.status == "open" and time.time() - turn.active < IDLE_SECONDS


def is_judged(turn: TurnHeader) -> bool:
    return turn.status not in ("open", "interrupted")


def unseen_turn_ids(prompts: Sequence[Prompt]) -> list[int]:
    turns = (turn for prompt in prompts for turn in prompt.turns if turn.kind in ("agent", "edit"))
    return sorted(turn.id for turn in turns if turn.file_count and not turn.reviewed)


def prompts_of(turns: Iterable[TurnHeader]) -> list[Prompt]:
    """Newest first, as `turns` are."""
    groups: dict[int, list[TurnHeader]] = {}
    for turn in turns:
        groups.setdefault(turn.request or turn.id, []).insert(0, turn)
    return [Prompt(tuple(groups[request])) for request in sorted(groups, reverse=True)]


def unsettled(prompts: Sequence[Prompt]) -> Iterator[Prompt]:
    """The prompts whose failure or finding still stands.

    The same agent's next check settles a failure. Only a review settles an audit finding.
    Marks are on files, so a prompt that has none counts as reviewed once a later one is.
    """
    checked_since = set()
    last_reviewed_start = max((p.turns[0].started for p in prompts if p.is_reviewed), default=0)
    for prompt in prompts:
        if (turn := prompt.last_checked) is None or turn.kind == "edit":
            continue
        is_failing = turn.status == "failed" and prompt.agent_key not in checked_since
        if turn.file_count:
            checked_since.add(prompt.agent_key)
        is_settled = prompt.is_reviewed or prompt.is_undone
        if not any(each.file_count for each in prompt.turns):
            is_settled = last_reviewed_start > (turn.ended or turn.active)
        if (is_failing or turn.finding_count) and not is_settled:
            yield prompt
