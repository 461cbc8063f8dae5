"""A project has one run at a time, since its tests may share a database, a port or a folder."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from workbench.core.file_io import exclusive_lock
from workbench.core.folders import cache_folder, make_private
from workbench.core.tool import Context, Progress
from workbench.files.digests import digest_of

PATIENCE_SECONDS = 0.1


@contextmanager
def one_run_at_a_time(context: Context, folders: Iterable[Path]) -> Iterator[bool]:
    """Hold the lock of each folder. Gives whether another run had to end first."""
    has_waited = False
    with ExitStack() as locks:
        for folder in sorted(folders):
            while not _take(locks, folder, PATIENCE_SECONDS if has_waited else 0):
                if not has_waited:
                    context.progress(Progress(f"Waiting for another run in {folder.name}"))
                has_waited = True
                context.cancel.check()
        yield has_waited


def _take(locks: ExitStack, folder: Path, seconds: float) -> bool:
    try:
        place = make_private(make_private(cache_folder()) / "locks")
        locks.enter_context(exclusive_lock(place / digest_of(os.fsencode(folder)), seconds))
    except TimeoutError:
        return False
    except OSError:
        pass  # Without a cache, running unlocked is better than not running.
    return True
