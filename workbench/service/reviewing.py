"""What the Turns pane may read and do."""

import os
import sqlite3
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from workbench.checking.approval import TrustReview as TrustReview, review_trust, trust_reviewed
from workbench.checking.sources import since_commit
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.git import Git
from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.files.changes import changed_paths
from workbench.files.file_state import read_state
from workbench.journal import history, reviews, sessions, turn_files
from workbench.journal.database import Journal
from workbench.journal.records import (
    AuditFinding as AuditFinding,
    HookRun as HookRun,
    LoggedCall as LoggedCall,
    LooseCalls as LooseCalls,
    Turn as Turn,
    TurnHeader as TurnHeader,
)
from workbench.service.diffs import NO_TEXT, file_change
from workbench.service.inbox import Agent, inbox
from workbench.service.problems import Problem, problems_of
from workbench.service.prompts import Prompt, is_judged, prompts_of, unseen_turn_ids
from workbench.service.reading_order import in_reading_order
from workbench.service.review_files import (
    ReviewFile,
    file_of_tree,
    file_of_turns,
    set_kept,
    was_edited_after,
)
from workbench.service.workbench import Call, Workbench
from workbench.turns.reviewing.own_checks import rerun_turn, run_on_changes
from workbench.turns.reviewing.past_turns import known_turn, load_turn
from workbench.turns.tracking.agent_turn import root_key, session_root_key

MAX_LISTED_TURNS = 1000
MAX_PROMPTS_HELD_TO_FILES = 100
MAX_REPORTED_TURNS = 20
USUAL_BASES = ("origin/HEAD", "main", "master", "origin/main", "origin/master")

Scope = Literal["prompt", "agent", "unseen", "working tree", "branch"]


class Overview(NamedTuple):
    prompts: list[Prompt]
    loose_calls: list[LooseCalls]
    agents: list[Agent]
    retry_budget: int


class Subject(NamedTuple):
    """Which change to review."""

    scope: Scope
    turn_ids: Sequence[int] = ()
    base: str | None = None

    @property
    def is_of_tree(self) -> bool:
        return self.scope in ("working tree", "branch")


class Review(NamedTuple):
    subject: Subject
    files: list[ReviewFile]
    turns: list[Turn]
    """The latest that made the change, or the check of a tree that is still as it was then."""
    problems: list[Problem]
    is_waiting: bool
    """Whether the agent of its last turn waits for a permission."""


class Reviewer:
    def __init__(self, workbench: Workbench) -> None:
        self._perform, self._ask = workbench.perform, workbench.ask
        self._checks: dict[object, int] = {}
        """The turn that checked a tree, by the digests of its change."""

    def overview(self, call: Call) -> Response[Overview]:
        return self._perform(_overview, call)

    def review(self, subject: Subject, call: Call) -> Response[Review]:
        return self._ask(partial(self._review, subject=subject), call)

    def _review(self, context: Context, subject: Subject) -> Review:
        if subject.is_of_tree:
            subject = subject._replace(base=_base(context, subject))
            files = _tree_files(context, subject.base)
            check = self._checks.get(_digests(context, files))
            turn_ids: Sequence[int] = [check] if check else []
        else:
            files, turn_ids = _turn_files(context, subject), subject.turn_ids
        turns = [load_turn(context, each) for each in turn_ids[-MAX_REPORTED_TURNS:]]
        reports = {turn.request or turn.id: turn for turn in turns if is_judged(turn)}
        problems = [problem for turn in reports.values() for problem in problems_of(turn)]
        unrun: dict[str, list[tuple[int, int]]] = {}
        for turn in turns:
            for changed in turn.files:
                unrun.pop(changed.path, None)
            unrun |= turn.tests.unrun_lines if turn.tests else {}
        if len(turns) == 1:
            _use_stored_patches(files, turns[0])
        flagged = {
            each.mention.path for each in problems if each.mention and each.severity != "info"
        }
        files = in_reading_order(context, files, flagged, unrun)
        with context.resources.get(Journal).reading() as connection:
            waiting = sessions.waiting_since(connection, session_root_key(context, "any name"))
        is_waiting = any(t.status == "open" and waiting.get(t.session) for t in turns[-1:])
        return Review(subject, files, turns, problems, is_waiting)

    def unseen(self, prompts: Sequence[Prompt], call: Call) -> Response[list[ReviewFile]]:
        subject = Subject("unseen", unseen_turn_ids(prompts))
        return self._ask(partial(_turn_files, subject=subject), call)

    def committable(self, worktree: str | None, call: Call) -> Response[list[ReviewFile]]:
        """List the uncommitted files of which the whole change is reviewed."""

        def load(context: Context) -> list[ReviewFile]:
            if worktree:
                context = replace(context, roots=replace(context.roots, own=(Path(worktree),)))
            return [file for file in _tree_files(context, None) if file.is_reviewed]

        return self._ask(load, call)

    def keep(
        self, files: Sequence[ReviewFile], lines: Collection[int] | None, is_kept: bool, call: Call
    ) -> Response[None]:
        def keep(context: Context) -> None:
            with context.resources.get(Journal).writing() as connection:
                for file in files:
                    set_kept(connection, file, lines, is_kept)

        return self._ask(keep, call)

    def mark(
        self, turn_ids: Sequence[int], paths: Sequence[str] | None, is_reviewed: bool, call: Call
    ) -> Response[None]:
        """Set whether files of the turns are reviewed: those in `paths`, or else all."""

        def mark(context: Context) -> None:
            with context.resources.get(Journal).writing() as connection:
                for turn in turn_ids:
                    known_turn(connection, context, turn)
                    chosen = map(Path, paths) if paths else turn_files.versions(connection, [turn])
                    turn_files.mark_reviewed(connection, turn, chosen, is_reviewed)

        return self._ask(mark, call)

    def rerun_hooks(self, turn_id: int, call: Call) -> Response[Turn]:
        return self._perform(partial(rerun_turn, turn_id=turn_id), call)

    def check_changes(self, base: str | None, call: Call) -> Response[Turn]:
        def check(context: Context) -> Response[Turn]:
            checked = run_on_changes(context, base)
            assert checked.data
            self._checks[_digests(context, _tree_files(context, base))] = checked.data.id
            return checked

        return self._perform(check, call)

    def review_trust(self, call: Call) -> Response[TrustReview]:
        return self._perform(review_trust, call)

    def trust(self, review: TrustReview, call: Call) -> Response[TrustReview]:
        return self._perform(partial(trust_reviewed, review=review), call)


def _overview(context: Context) -> Response[Overview]:
    root = root_key(context)
    with context.resources.get(Journal).reading() as connection:
        total = history.count_turns(connection, root, None)
        turns = history.headers(connection, root, None, MAX_LISTED_TURNS)
        loose, prompts = history.loose_calls(connection, root, turns), prompts_of(turns)
        recent = prompts[:MAX_PROMPTS_HELD_TO_FILES]
        steps = reviews.steps_since(connection, recent[-1].id) if recent else {}
        prompts[: len(recent)] = (
            each._replace(is_undone=_is_undone(connection, each, steps)) for each in recent
        )
    overview = Overview(prompts, loose, inbox(context, prompts), context.config.hooks.retry_budget)
    return Response(overview, count(total, "turn"), truncated=total > len(turns))


def _is_undone(
    connection: sqlite3.Connection, prompt: Prompt, steps: dict[Path, list[reviews.FileStep]]
) -> bool:
    ids = {turn.id for turn in prompt.turns}
    files = [file for file in turn_files.versions(connection, [*ids]).values() if file.is_changed]
    for file in files:
        own = steps.get(file.path, [])
        if not read_state(file.path).same_as(file.before) and not (
            was_edited_after(own, prompt.last.id)
            and file_of_turns(connection, turn_files.whole(connection, file), own, ids).is_undone
        ):
            return False
    return bool(files) and os.path.isdir(prompt.last.worktree or os.sep)


def _turn_files(context: Context, subject: Subject) -> list[ReviewFile]:
    """Each file from before the first of the turns to after the last."""
    ids, is_unseen, files = set(subject.turn_ids), subject.scope == "unseen", []
    with context.resources.get(Journal).reading() as connection:
        steps = reviews.steps_since(connection, min(ids)) if ids else {}
        versions = turn_files.versions(connection, [*ids], unreviewed_only=is_unseen)
        for path, each in versions.items():
            context.cancel.check()
            own = [s for s in steps.get(path, ()) if s.is_edit or not (is_unseen and s.is_reviewed)]
            if each.is_changed:
                whole = turn_files.whole(connection, each)
                files.append(file_of_turns(connection, whole, own, ids))
    return _still_there(context, files) if is_unseen else files


def _still_there(context: Context, files: Sequence[ReviewFile]) -> list[ReviewFile]:
    """Leave out what was undone, or replaced with a commit's content, as by `git checkout`."""
    files = [file for file in files if not file.is_undone]
    drifted = {
        v.path for v in (f.versions for f in files) if not read_state(v.path).same_as(v.after)
    }
    git = Git.enclosing(context.roots.project, context.cancel) if drifted else None
    uncommitted = set(changed_paths(git, None)) if git else drifted
    own = (path for path in drifted if path.is_relative_to(context.roots.project))
    gone = {path for path in own if uncommitted.isdisjoint((path, *path.parents))}
    return [file for file in files if file.versions.path not in gone]


def _tree_files(context: Context, base: str | None) -> list[ReviewFile]:
    changed = [each for each in since_commit(context, base).versions() if each.is_changed]
    with context.resources.get(Journal).reading() as connection:
        steps = reviews.steps_since(connection, 0)
        return [file_of_tree(connection, each, steps.get(each.path, [])) for each in changed]


def _digests(context: Context, files: Sequence[ReviewFile]) -> object:
    git = Git.enclosing(context.roots.project, context.cancel)
    versions = (file.versions for file in files)
    return git and git.commit(), *((v.path, v.before.digest, v.after.digest) for v in versions)


def _base(context: Context, subject: Subject) -> str | None:
    if subject.scope != "branch" or subject.base:
        return subject.base if subject.scope == "branch" else None
    git = Git.enclosing(context.roots.project, context.cancel)
    if base := next((name for name in USUAL_BASES if git and git.commit(name)), None):
        return base
    message = "There is no main or master here. Name the base with `workbench ui --base REF`."
    raise ToolError(Fault.INVALID_ARGUMENT, message)


def _use_stored_patches(files: Sequence[ReviewFile], turn: Turn) -> None:
    """A check of the user's own keeps no bytes, nor does an old turn, but they keep a patch."""
    patched = {each.path: each for each in turn.files if each.patch}
    for file in files:
        if file.change.note == NO_TEXT and (stored := patched.get(file.change.path)):
            file.change = file_change(stored.path, stored.change, stored.patch or "")
