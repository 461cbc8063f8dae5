"""What changed since a baseline, wherever HEAD went, and what each file held before."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from workbench.core.diagnostics import ToolError
from workbench.core.git import Git
from workbench.core.log import log
from workbench.core.worktrees import git_folder
from workbench.files.committed import committed_states
from workbench.files.file_state import ABSENT, UNKNOWN, FileState, own_status, read_state
from workbench.files.head_moves import Commits, HeadHistory, history_since, stashes
from workbench.files.inventory import Inventory, identity_of
from workbench.files.stamps import is_settled, signature_of
from workbench.journal import sessions, turn_files
from workbench.journal.sessions import FileMark
from workbench.journal.turn_files import FileVersions
from workbench.turns.tracking.agent_turn import AgentTurn
from workbench.turns.tracking.file_modes import mode_of, perhaps_changed
from workbench.turns.tracking.tree_snapshot import DirtyFiles

MAX_FILES_PER_BATCH = 100


class Comparison:
    """`marks` are the baseline's. `tops` are the git work trees that there are now."""

    def __init__(self, turn: AgentTurn, marks: Mapping[str, FileMark], tops: Iterable[str]) -> None:
        self._turn = turn
        self._baseline = turn.baseline
        self.marks = marks
        self._tops = {*tops, *filter(os.path.isdir, turn.baseline.heads)}
        self._histories: dict[Path, HeadHistory] = {}
        self._kept_by_git: set[Path] = set()

    @cached_property
    def inventory(self) -> Inventory | None:
        """The baseline's."""
        with self._turn.journal.reading() as connection:
            return sessions.inventory_of(connection, self._turn.session.id)

    def changed_files(self, now: DirtyFiles, known: Set[Path]) -> Iterator[list[FileVersions]]:
        """All but the `known` ones. In batches, since each file comes with its bytes."""
        suspects = sorted(self._suspects(now) - known)
        for start in range(0, len(suspects), MAX_FILES_PER_BATCH):
            self._turn.context.cancel.check()
            yield list(self._changed_among(suspects[start : start + MAX_FILES_PER_BATCH], now))

    def before(self, paths: Collection[Path]) -> dict[Path, FileState]:
        """What the agent started from. After a switch or a pull, that is what git brought."""
        marked = {path: self._marked_state(path) for path in paths if str(path) in self.marks}
        unmarked = [path for path in paths if path not in marked]
        clean = self.committed({path: self._starting_commit(path) for path in unmarked})
        clean |= self._as_at_baseline({p: s for p, s in clean.items() if self.head_moved(p)})
        return marked | {
            path: UNKNOWN
            if state.is_absent and self._was_ignored(path)
            else self._with_own_mode(path, state)
            for path, state in clean.items()
        }

    def _as_at_baseline(self, brought: Mapping[Path, FileState]) -> dict[Path, FileState]:
        """A switch leaves a file that both commits share as it is, with its line ends."""
        firsts = {path: self._first_commit(path) for path in brought}
        alike = self.committed(firsts, as_noted=False)
        return self.committed({p: firsts[p] for p in brought if alike[p].same_as(brought[p])})

    def replaced_by_git(self, now: DirtyFiles) -> set[Path]:
        """Files whose earlier bytes a switch, pull, reset or stash took. After `changed_files`."""
        return self._kept_by_git | {
            path
            for path in self._differing_between_heads(now)
            if str(path) not in self.marks
            and (not (own := self._history_of(path).committed.get(path)) or own.start)
        }

    def _differing_between_heads(self, now: DirtyFiles) -> Iterator[Path]:
        """The files of the baseline's commits that HEAD now lacks, or has in another version."""
        options = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=a")
        for top, head in now.baseline.heads.items():
            if head and (then := self._baseline.heads.get(top)) and then != head:
                git = Git(Path(top), self._turn.context.cancel)
                names = git.attempt("diff-tree", *options, then, head).stdout
                yield from git.paths(names.split(b"\0"))

    def _converted_anew(self, now: DirtyFiles) -> set[Path]:
        """Files that git calls clean, as it did before, though their line ends have changed."""
        then, later = self.inventory, now.baseline.inventory
        if not (then and later):
            return set()
        names = {name for name, _ in then.line_ends.items() ^ later.line_ends.items()}
        names = {name for name in names if name in then.files and name not in self.marks}
        return set(map(Path, names)).difference(self._differing_between_heads(now) if names else ())

    def committed(
        self, commits: Mapping[Path, str | None], *, as_noted: bool = True
    ) -> dict[Path, FileState]:
        """Each file as its commit has it, with the line ends that the baseline noted."""
        groups: dict[tuple[Path | None, str | None], list[Path]] = {}
        for path, commit in commits.items():
            groups.setdefault((self.top_of(path), commit), []).append(path)
        states = dict.fromkeys(commits, ABSENT)
        for (top, commit), files in groups.items():
            if top:
                is_noted = as_noted and commit and commit == self._baseline.heads.get(str(top))
                noted = self.inventory.line_ends if is_noted and self.inventory else None
                git = Git(top, self._turn.context.cancel)
                states.update(committed_states(git, commit, files, noted))
        return {path: self._as_sure_as_we_are(path, state) for path, state in states.items()}

    def left_behind(self, now: DirtyFiles) -> list[Path]:
        """Files whose edits went into a commit that is no longer checked out."""
        commits: dict[Path, str] = {}
        for top in now.baseline.heads:
            commits |= self._history(Path(top)).left_behind
        return [
            path
            for path, state in self.committed(commits).items()
            if state.digest not in (read_state(path).digest, self._marked_state(path).digest)
        ]

    def head_moved(self, path: Path) -> bool:
        return self._history_of(path).brought is not None

    def _suspects(self, now: DirtyFiles) -> set[Path]:
        names = {
            name
            for name, mark in now.marks.items()
            if name not in self.marks or not mark.state.same_as(self.marks[name].state)
        }
        for name in self.marks.keys() - now.marks.keys():
            status = own_status(name)
            if status is None or signature_of(status) != self.marks[name].signature:
                names.add(name)
        paths = set(map(Path, names)) | self._converted_anew(now)
        for top in now.baseline.heads:
            paths.update(self._history(Path(top)).committed)
        for top in now.baseline.modes.keys() & self._baseline.modes.keys():
            # Files that git brings or takes away come and go with their modes.
            if self._baseline.heads[top] == now.baseline.heads[top]:
                chmodded = perhaps_changed(self._baseline.modes[top], now.baseline.modes[top])
                paths.update(filter(os.path.isfile, (top / name for name in chmodded)))
        return {path for path in paths if self._is_watched(path, now)}

    def _is_watched(self, path: Path, now: DirtyFiles) -> bool:
        if str(self._turn.root_of(path)) not in now.baseline.roots:
            return False
        if self._was_ignored(path) and self._is_untouched(path):
            return False
        # Of a root that the agent entered later, only the file system's times tell what is new.
        return not self._was_unseen(path) or self._touched_since_baseline(path)

    def _changed_among(self, paths: list[Path], now: DirtyFiles) -> Iterator[FileVersions]:
        before = self.before(paths)
        moved = [p for p in paths if str(p) not in self.marks and self.head_moved(p)]
        at_baseline = before | self.committed({path: self._first_commit(path) for path in moved})
        after = {path: read_state(path) for path in paths}
        differing = [
            path
            for path in paths
            if not (after[path].same_as(before[path]) or after[path].same_as(at_baseline[path]))
        ]
        clean = [path for path in differing if str(path) not in now.marks]
        put_away = self._put_away([path for path in clean if str(path) in self.marks])
        merged = self._merged_in([path for path in differing if str(path) not in self.marks])
        for path in differing:
            if path in merged and merged[path].digest == after[path].digest:
                log("%s skipped: a merge that is under way brought it", path)
            elif path in put_away:
                self._kept_by_git.add(path)
                log("%s skipped: git keeps what it held, and brought what it holds now", path)
            else:
                yield FileVersions(path, before[path], after[path])

    def _merged_in(self, paths: list[Path]) -> dict[Path, FileState]:
        """Each file as the other side of an unfinished merge has it."""
        merging = {top for top in self._tops if (git_folder(Path(top)) / "MERGE_HEAD").exists()}
        theirs = (path for path in paths if str(self.top_of(path)) in merging)
        return self.committed(
            {path: "MERGE_HEAD" for path in theirs if path not in self._history_of(path).committed}
        )

    def _put_away(self, paths: list[Path]) -> set[Path]:
        """The files that were dirty, and are clean now only through a stash or a commit.

        The others have been edited, or their earlier edits have been thrown away.
        """
        own: dict[Path, str] = {}
        others: dict[Path, list[Path]] = {}
        for path in paths:
            history, top = self._history_of(path), self.top_of(path)
            if path in history.committed:
                own[path] = history.committed[path].last
            elif path in history.left_behind:
                own[path] = history.left_behind[path]
            elif top:
                others.setdefault(top, []).append(path)
        kept = self._held_unchanged(own)
        for top, files in others.items():
            for stash in stashes(Git(top, self._turn.context.cancel)):
                kept |= self._held_unchanged(dict.fromkeys(files, stash))
        return kept

    def _held_unchanged(self, commits: Mapping[Path, str]) -> set[Path]:
        states = self.committed(commits)
        return {path for path in commits if states[path].digest == self.marks[str(path)].digest}

    def _was_ignored(self, path: Path) -> bool:
        """Whether the baseline passed over the file or its folder. Ignored is not absent."""
        root = self._turn.root_of(path)
        if not (self.inventory and str(root) in self._baseline.roots) or str(path) in self.marks:
            return False
        folders = takewhile(lambda folder: folder != root, path.parents)
        ignored, closed = self.inventory.ignored, self.inventory.closed
        return str(path) in ignored or any(str(folder) in closed for folder in folders)

    def _is_untouched(self, path: Path) -> bool:
        status = own_status(path)
        if self.inventory and str(path) in self.inventory.files:
            return status is not None and identity_of(status) == self.inventory.files[str(path)]
        return not self._touched_since_baseline(path)

    def _with_own_mode(self, path: Path, state: FileState) -> FileState:
        """A file that git brought, and that is still there, has the mode that git gave it."""
        top = self.top_of(path)
        modes = self._baseline.modes.get(str(top))
        if not (top and modes and state.mode and stat.S_ISREG(state.mode)):
            return state
        mode = mode_of(modes, path.relative_to(top))
        brought, is_there = bool(self._history(top).brought), os.path.lexists(path)
        git_disagrees = bool((mode ^ state.mode) & stat.S_IXUSR)
        if (brought and is_there) or (git_disagrees and (brought or is_there)):
            return state
        return state._replace(mode=mode)

    def _marked_state(self, path: Path) -> FileState:
        if str(path) not in self.marks:
            return UNKNOWN
        with self._turn.journal.reading() as connection:
            state = turn_files.with_content(connection, self.marks[str(path)].state)
        # Its bytes went at the last stop, and it changed before a prompt had them read again.
        is_gone = state.content is None and not (state.is_absent or state.is_unread)
        return state._replace(guessed=is_gone)

    def _first_commit(self, path: Path) -> str | None:
        top = str(self.top_of(path))
        heads = self._baseline.heads
        return heads[top] if top in heads else self._history_of(path).first

    def _starting_commit(self, path: Path) -> str | None:
        history = self._history_of(path)
        own = history.committed.get(path)
        return (own.start if own else history.brought) or self._first_commit(path)

    def _as_sure_as_we_are(self, path: Path, state: FileState) -> FileState:
        if self._baseline.complete and not (self._baseline.lost or self._was_unseen(path)):
            return state
        return state._replace(guessed=True) if self.top_of(path) else UNKNOWN

    def _was_unseen(self, path: Path) -> bool:
        """Whether the file lies where the baseline did not look, and might have been there."""
        root = self._turn.root_of(path)
        if root is None or str(root) in self._baseline.roots or str(root) in self._baseline.heads:
            return root is None
        is_new_worktree = (root / ".git").is_file() and self._touched_since_baseline(root / ".git")
        return not is_new_worktree

    def _touched_since_baseline(self, path: Path) -> bool:
        """Whether a file was touched since the baseline. For a deleted one, its folder tells."""
        existing = next(each for each in (path, *path.parents) if os.path.lexists(each))
        try:
            return not is_settled(os.lstat(existing), int(self._baseline.taken * 1e9))
        except OSError:
            return True

    def top_of(self, path: Path) -> Path | None:
        return next((folder for folder in path.parents if str(folder) in self._tops), None)

    def _history_of(self, path: Path) -> HeadHistory:
        top = self.top_of(path)
        return self._history(top) if top else HeadHistory()

    def _history(self, top: Path) -> HeadHistory:
        if top not in self._histories:
            baseline = self._baseline
            position, then = baseline.reflogs.get(str(top), ()), baseline.heads.get(str(top))
            try:
                git = Git(top, self._turn.context.cancel)
                history = history_since(git, position, baseline.taken, then)
                self._histories[top] = _with_work_that_came_back(git, history)
            except ToolError:
                self._histories[top] = HeadHistory()
        return self._histories[top]


def _with_work_that_came_back(git: Git, history: HeadHistory) -> HeadHistory:
    """A rebase of a branch that the agent had left brings its commits back under new ids."""
    committed = dict(history.committed)
    for commit in set(history.left_behind.values()):
        files = [path for path, each in history.left_behind.items() if each == commit]
        for path, state in committed_states(git, commit, files):
            if state.digest == read_state(path).digest:
                committed.setdefault(path, Commits(None, commit))
    return history._replace(committed=committed)
