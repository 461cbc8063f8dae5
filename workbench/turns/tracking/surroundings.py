"""Noting what a turn did besides writing files: to folders, ignored files and repositories."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from functools import cache, partial

from workbench.files.file_state import own_status
from workbench.files.inventory import Inventory, folder_mode, folders_above, identity_of, is_cache
from workbench.files.walk import VERSION_CONTROL_FOLDERS
from workbench.journal import surroundings, turn_files
from workbench.journal.surroundings import Move, Surroundings, Unkept
from workbench.turns.tracking.agent_turn import AgentTurn
from workbench.turns.tracking.comparison import Comparison
from workbench.turns.tracking.moves import MoveFinder
from workbench.turns.tracking.tree_snapshot import DirtyFiles

MAX_NAMED_IN_FOLDER = 3
"""An ignored folder with more changes than this is named as a whole."""

StatusOf = Callable[[str], os.stat_result | None]


def note_surroundings(turn: AgentTurn, comparison: Comparison, now: DirtyFiles) -> None:
    """Note what changed around the turn's recorded files. Only a stop has an inventory `now`."""
    with turn.journal.reading() as connection:
        noted = surroundings.of_turn(connection, turn.id)
        files = [f for f in turn_files.versions(connection, [turn.id]).values() if f.is_changed]
        began_unseen = surroundings.began_unseen(connection, turn.id, turn.baseline.taken)
        has_host_calls = surroundings.has_host_calls(connection, turn.id)
        reported = turn_files.reported(connection, turn.id)
    paths = [str(file.path) for file in files]
    if noted.unsure is None:
        noted.unsure = paths if began_unseen else []
    noted.background |= turn.baseline.background

    then = comparison.inventory or Inventory()
    status_of = partial(own_status, resolve=cache(os.path.realpath))
    unkept = dict(_lost(then, status_of))
    finder = MoveFinder(then, turn.baseline.taken, unkept.keys() & then.ignored.keys())
    # A later edit may hide where a file came from, so a move is never forgotten.
    noted.moves = {path: Move(move.origin) for path, move in noted.moves.items()}
    noted.moves.update(finder.moves(files))
    removed = {path for path, how in unkept.items() if how == "removed"}
    too_large = (str(f.path) for f in files if f.after.is_absent and f.not_kept == "too large")
    removed |= comparison.marks.keys() & too_large  # git has those that were committed.
    removed -= {*noted.vanished, *(move.origin for move in noted.moves.values())}
    if vanished := sorted(p for p in removed if p not in then.files or then.files[p].size):
        noted.vanished += vanished
        written = (str(file.path) for file in files if file.path not in reported)
        noted.heirs = dict.fromkeys(written, vanished[0]) | noted.heirs
    if comparison.inventory:
        later = now.baseline.inventory or Inventory()
        nested = now.baseline.heads.keys() - turn.baseline.heads.keys()
        inside = tuple(os.path.join(root, "") for root in turn.baseline.roots)
        joined = tuple(os.path.join(root, "") for root in turn.baseline.joined)

        def is_seen(path: str) -> bool:
            """Whether the baseline would have listed the path, had it been there."""
            if not path.startswith(inside) or f"{path}/".startswith(joined):
                return False
            return then.closed.keys().isdisjoint([path, *folders_above([path])])

        noted.moved_repositories = sorted(set(finder.moved_repositories(filter(is_seen, nested))))
        unkept |= {path: how for path, how in _made(then, later) if is_seen(path)}
        new_folders = filter(is_seen, {*later.folders, *folders_above(paths)} - then.folders.keys())
        noted.folders = dict(_folders(then, later, new_folders, paths, status_of))
    noted.unkept = _grouped(unkept, then, now.marks)
    noted.unkept |= dict.fromkeys(map(str, comparison.replaced_by_git(now)), "replaced by git")
    if not now.baseline.inventory:
        noted.shown_folders = [f for f, (old, new) in noted.folders.items() if old != new]
    elif has_host_calls and not noted.background:
        _keep_to_what_calls_did(noted, folders_above(paths))
    turn.record(lambda connection: surroundings.store(connection, turn.id, noted))


def _keep_to_what_calls_did(noted: Surroundings, holding_changes: Set[str]) -> None:
    """Drop the changes that came after the last call that can write, which may be the person's."""
    could_write, shown = noted.shown_folders is not None, set(noted.shown_folders or ())
    for folder, (before, after) in list(noted.folders.items()):
        # A call's look finds no new folder that is empty.
        if folder in shown or (before is None and could_write):
            continue
        if folder not in holding_changes:
            del noted.folders[folder]
        elif None not in (before, after):
            noted.folders[folder] = (after, after)
    if not (could_write or holding_changes):
        noted.unkept = {}


def _lost(then: Inventory, status_of: StatusOf) -> Iterator[tuple[str, Unkept]]:
    """The ignored paths and the repositories that are no longer as they were."""
    for path in then.ignored:
        status = status_of(path)
        if not (status and identity_of(status) == then.files[path]) and not is_cache(path):
            yield path, "changed" if status else "removed"
    for path, inode in then.closed.items():
        status = status_of(path)
        if not (status and status.st_ino == inode) and not is_cache(path):
            yield _as_named(path, "changed" if status else "removed")


def _made(then: Inventory, now: Inventory) -> Iterator[tuple[str, Unkept]]:
    for path in (*now.ignored, *now.closed):
        is_old = path in then.files or path in then.folders or path in then.closed
        if not (is_old or is_cache(path)):
            yield _as_named(path, "made")


def _as_named(path: str, how: Unkept) -> tuple[str, Unkept]:
    folder, name = os.path.split(path)
    return (folder, "repository") if name in VERSION_CONTROL_FOLDERS else (path, how)


def _grouped(
    unkept: Mapping[str, Unkept], then: Inventory, dirty: Iterable[str]
) -> dict[str, Unkept]:
    """Put a folder in place of many ignored files, such as those of a build."""
    if len(unkept) <= MAX_NAMED_IN_FOLDER:
        return dict(unkept)
    in_use = folders_above([*(then.files.keys() - then.ignored.keys()), *dirty])
    groups: dict[str, dict[str, Unkept]] = {}
    for path, how in unkept.items():
        folder = path
        while in_use and os.path.dirname(folder) not in in_use:
            folder = os.path.dirname(folder)
        groups.setdefault(folder, {})[path] = how
    named: dict[str, Unkept] = {}
    for folder, members in groups.items():
        ways = set(members.values())
        how = ways.pop() if len(ways) == 1 else "changed"
        named |= {folder: how} if len(members) > MAX_NAMED_IN_FOLDER else members
    return named


def _folders(
    then: Inventory,
    now: Inventory,
    new: Iterable[str],
    changed_files: Iterable[str],
    status_of: StatusOf,
) -> Iterator[tuple[str, tuple[int | None, int | None]]]:
    """The modes before and after. A folder that came or went with others' files is left out."""
    holding_changes = folders_above(changed_files)
    holding_any = folders_above({*then.files, *then.closed, *now.files, *now.closed})
    for folder in (*then.folders, *new):
        before, after = then.folders.get(folder), folder_mode(status_of(folder))
        came_or_went = None in (before, after)
        is_news = before != after and not (came_or_went and folder in holding_any)
        if is_news or folder in holding_changes:
            yield folder, (before, after)
