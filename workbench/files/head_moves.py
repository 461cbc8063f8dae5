"""Where HEAD went, from its reflog: the commits that were made here, and what git only brought."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.core.git import Git
from workbench.core.worktrees import git_folder
from workbench.files.stamps import is_settled

MAX_MOVES = 2000
MAX_STASHES = 10
POSITION_ENTRIES = 5
"""Entries have no id, and their times only seconds, so a position is this many in a row."""

_BRINGING = ("checkout", "merge", "pull", "clone", "initial")
_NOT_A_COMMIT = (*_BRINGING, "rebase", "reset", "branch")
_GITS_OWN = (*_NOT_A_COMMIT, "", "commit", "cherry-pick", "revert", "am")


class Move(NamedTuple):
    old: str | None
    new: str
    action: str
    """As the reflog has it, such as "commit (amend)" or "pull --rebase (finish)"."""

    @property
    def verb(self) -> str:
        return self.action.partition(" ")[0]

    @property
    def is_commit(self) -> bool:
        """Whether a move is a commit. A rebase's counts only after a conflict."""
        return self.action.endswith("(continue)") or self.verb not in ("", *_NOT_A_COMMIT)

    @property
    def brings_files(self) -> bool:
        if self.action.endswith(")"):
            return self.action.endswith("(finish)")
        return self.verb in _BRINGING or (self.old is None and not self.is_commit)


class Commits(NamedTuple):
    """For one file, among the commits that are still checked out."""

    start: str | None
    """What git had last brought before the first of them. None where it had brought nothing."""
    last: str


class HeadHistory(NamedTuple):
    committed: dict[Path, Commits] = {}
    left_behind: dict[Path, str] = {}
    """Files committed on a branch that was then switched away from, each with its commit."""
    brought: str | None = None
    """The commit that the latest switch, pull or merge led to."""
    first: str | None = None
    """Where HEAD stood before all of that."""


def reflog_position(git: Git) -> list[str]:
    return _entries(git, "HEAD", POSITION_ENTRIES)


def history_since(git: Git, position: Sequence[str], time: float, then: str | None) -> HeadHistory:
    """How HEAD moved since it was at `then`. `time` stands in for a missing position."""
    if then and reflog_rests_since(git, time):
        return HeadHistory(first=then)
    if (now := git.commit()) is None:
        return HeadHistory()
    moves = _moves(git, position, time, then, now)
    committed: dict[Path, Commits] = {}
    left_behind: dict[Path, str] = {}
    brought = None
    for move, left_by in zip(moves, _left_by(git, moves, now), strict=True):
        if move.brings_files:
            brought = move.new
        elif move.is_commit and left_by is None:
            for path in _files_of(git, move):
                start = committed[path].start if path in committed else brought
                committed[path] = Commits(start, move.new)
        elif move.is_commit and left_by == "checkout":
            left_behind |= dict.fromkeys(_files_of(git, move), move.new)
    return HeadHistory(committed, left_behind, brought, moves[0].old if moves else now)


def reflog_rests_since(git: Git, time: float) -> bool:
    """Whether HEAD has not moved, as in most turns, told without a process."""
    try:
        return is_settled(os.stat(git_folder(git.top) / "logs/HEAD"), int(time * 1e9))
    except OSError:
        return False


def stashes(git: Git) -> list[str]:
    """The newest stashes, and the commits that hold their untracked files."""
    commits = [entry.split()[0] for entry in _entries(git, "refs/stash", MAX_STASHES)]
    return [*commits, *filter(None, (git.commit(f"{commit}^3") for commit in commits))]


def _entries(git: Git, reference: str, limit: int) -> list[str]:
    """The reflog's entries, newest first, each as "COMMIT HEAD@{TIME} ACTION: DETAIL"."""
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    found = git.attempt("log", *options, f"--max-count={limit}", reference, "--")
    return found.stdout.decode(errors="replace").split("\n")[:-1]


def _moves(
    git: Git, position: Sequence[str], time: float, then: str | None, now: str
) -> list[Move]:
    """HEAD's moves, oldest first."""
    entries = _entries(git, "HEAD", MAX_MOVES)
    if not entries or not entries[0].startswith(now):
        return _commits_by_date(git, time, then, now)
    found = (n for n in range(len(entries)) if entries[n : n + len(position)] == list(position))
    count = next(found, None) if position else None
    if count is None:
        count = next(
            (n for n, entry in enumerate(entries) if _time(entry) < int(time)), len(entries)
        )
    moves = []
    for number in reversed(range(count)):
        new, _, subject = entries[number].split(" ", 2)
        old = entries[number + 1].split()[0] if number + 1 < len(entries) else None
        move = Move(old, new, subject.partition(":")[0].lower())
        moves += [move] if move.verb in _GITS_OWN else _as_gits_own(git, move, time)
    return moves


def _as_gits_own(git: Git, move: Move, time: float) -> list[Move]:
    """Restate another program's move, such as jj's, as a switch and then new commits."""
    commits = _commits_by_date(git, time, move.old, move.new)
    start = git.commit(f"{commits[0].new}^") if commits else move.new
    return commits if start in (None, move.old) else [Move(move.old, start, "checkout"), *commits]


def _time(entry: str) -> int:
    return int(entry.split()[1].partition("{")[2].rstrip("}"))


def _commits_by_date(git: Git, time: float, then: str | None, now: str) -> list[Move]:
    """Find, without a reflog, the commits made here: the new ones that no remote has."""
    if now == then:
        return []
    limits = (f"--max-age={int(time)}", f"--max-count={MAX_MOVES}", "--reverse")
    known = ("--not", "--remotes", *filter(None, [then]))
    commits = git.attempt("rev-list", *limits, now, *known, "--").stdout.decode().split()
    return [Move(f"{commit}^", commit, "commit") for commit in commits]


def _left_by(git: Git, moves: list[Move], now: str) -> list[str | None]:
    """For each move, the verb of the later one that left its work out of HEAD, if any did."""
    # An amend or a rebase replaces a commit and keeps its work. So each stretch of moves between
    # two switches or resets is judged by where it ended.
    verbs: list[str | None] = []
    verb, returns_to = None, {now}
    for move in reversed(moves):
        if verb and (
            move.new in returns_to or (move.is_commit and _is_ancestor(git, move.new, now))
        ):
            verb = None
        verbs.append(verb)
        if move.verb in ("checkout", "reset") and move.old not in (None, move.new):
            if verb is None:
                returns_to.add(move.new)
            verb = move.verb
    return verbs[::-1]


def _is_ancestor(git: Git, commit: str, of: str) -> bool:
    return git.attempt("merge-base", "--is-ancestor", commit, of).exit_code == 0


def _files_of(git: Git, move: Move) -> list[Path]:
    """A commit's files. Of a merge, only those that differ from every parent."""
    amended = move.old if move.action.endswith("(amend)") else None
    commits = (amended, move.new) if amended else ("-c", "--root", move.new)
    options = ("-r", "-z", "--name-only", "--no-renames", "--no-commit-id", "--ignore-submodules")
    return git.paths(git.attempt("diff-tree", *options, *commits).stdout.split(b"\0"))
