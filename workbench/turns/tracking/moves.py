"""Telling the files that a turn moved from those that it made. Only those may an undo delete."""

import os
from collections.abc import Iterable, Iterator

from workbench.files.birth_time import birth_time
from workbench.files.file_state import own_status, read_state
from workbench.files.inventory import Inventory, checksum, identity_of
from workbench.journal.surroundings import Move
from workbench.journal.turn_files import FileVersions

# A file system's clock lags behind the system's by up to one of its ticks.
_FINE_LAG_SECONDS = 0.01
_COARSE_LAG_SECONDS = 2


class MoveFinder:
    """`then` was taken at the time `began`. `lost` are its ignored files that changed since."""

    def __init__(self, then: Inventory, began: float, lost: Iterable[str]) -> None:
        self._then = then
        self._began = began
        self._by_inode = {identity.inode: path for path, identity in then.files.items()}
        self._by_stamp = {identity[1:]: path for path, identity in then.files.items()}
        lost = [path for path in lost if then.files[path].size]
        self._gone_by_name = {os.path.basename(p): p for p in lost if not own_status(p)}
        self._lost_with_checksum = [path for path in lost if then.ignored[path] is not None]

    def moves(self, files: Iterable[FileVersions]) -> Iterator[tuple[str, Move]]:
        for file in files:
            status = own_status(file.path)
            if not status or file.before.digest == file.after.digest:
                continue
            if move := self._move_to(str(file.path), status, file.before.is_absent):
                yield str(file.path), move

    def _move_to(self, path: str, status: os.stat_result, is_new: bool) -> Move | None:
        identity, born = identity_of(status), birth_time(path)
        is_older = born is not None and self._is_before_turn(born)
        origin = self._by_inode.get(identity.inode)
        # A deleted file's inode is soon given to a new one.
        if origin and origin != path and (is_older or born is None):
            is_intact = self._then.files[origin] == identity
            return None if self._is_in_place(origin) else Move(origin, is_intact)
        if origin := self._copied_from(path, is_new):
            return Move(origin)
        earlier = self._then.files.get(path)
        if earlier and earlier.inode == identity.inode and is_older:
            return None
        if self._is_before_turn(status.st_mtime):
            # `cp -p` keeps a file's time, and so does a move from another disk.
            origin = self._by_stamp.get(identity[1:])
            is_copy = origin and not is_older and self._is_in_place(origin)
            return None if is_copy else Move(None)
        return Move(None) if is_older and (is_new or earlier) else None

    def _copied_from(self, path: str, is_new: bool) -> str | None:
        """The lost file whose bytes this one begins with, or whose name it has."""
        content = (read_state(path).content or b"") if self._lost_with_checksum else b""
        for origin in self._lost_with_checksum:
            size = self._then.files[origin].size
            if len(content) >= size and checksum(content[:size]) == self._then.ignored[origin]:
                return origin
        return self._gone_by_name.get(os.path.basename(path)) if is_new else None

    def _is_in_place(self, path: str) -> bool:
        status = own_status(path)
        return status is not None and identity_of(status) == self._then.files[path]

    def _is_before_turn(self, time: float) -> bool:
        return time < self._began - (_FINE_LAG_SECONDS if time % 1 else _COARSE_LAG_SECONDS)

    def moved_repositories(self, tops: Iterable[str]) -> Iterator[str]:
        """Name each of these work trees that was elsewhere before, and its old place if known."""
        old_places = {inode: path for path, inode in self._then.closed.items()}
        for top in tops:
            marker = f"{top}/.git"
            if marker in self._then.closed or not (status := own_status(marker)):
                continue
            born, origin = birth_time(marker), old_places.get(status.st_ino)
            if origin if born is None else self._is_before_turn(born):
                yield from (top, os.path.dirname(origin or marker))
