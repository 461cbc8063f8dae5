"""`forget`: remove every trace of a project from the journal and the cache."""

import os
import shutil
from pathlib import Path

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.folders import cache_folder
from workbench.core.project_cache import cache_of, cached_projects, unlabelled_files
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.core.worktrees import main_checkout, sibling_work_trees
from workbench.index.storage.database import Database, index_path
from workbench.journal.database import DamagedJournalError, Journal
from workbench.journal.forgetting import forget_folders, worktrees_seen
from workbench.journal.upkeep import lost_files


class Forgotten(Record):
    turns: int


def forget(context: Context, folder: Path) -> Response[Forgotten]:
    """Delete what is stored of the project at `folder`, which need not exist any more."""
    journal = context.resources.get(Journal)
    cached = list(cached_projects(folder))
    try:
        turns, had_rows = _clear_journal(journal, folder, cached)
    except DamagedJournalError:
        turns, had_rows = _clear_journal(journal, folder, cached)
    lost = lost_files(journal.path)
    try:
        if not (had_rows or cached or folder.is_dir() or _is_named_in(lost, folder)):
            message = f"{folder} is not a folder, and nothing is recorded of it. Check the path."
            raise ToolError(Fault.PATH_NOT_FOUND, message)
        for project in cached:
            shutil.rmtree(cache_of(project))
        _clear_shared_caches()
        for path in lost:
            path.unlink(missing_ok=True)
    except OSError as error:
        message = f"Some of the project's traces stay: {error}. Mend that, and run this again."
        raise ToolError(Fault.STATE_UNAVAILABLE, message) from error
    finally:
        journal.compact()
    summary = f"Cleared {count(turns, 'turn')} and all other records of {folder}"
    if lost:
        summary += ", and deleted the damaged journals that had been set aside"
    return Response(Forgotten(turns), summary)


def _clear_journal(journal: Journal, folder: Path, cached: list[Path]) -> tuple[int, bool]:
    """How many turns went, and whether any row did."""
    is_main_checkout = (folder / ".git").exists() and not main_checkout(folder)
    linked = sibling_work_trees(folder) if is_main_checkout else []
    with journal.writing() as connection:
        changes = connection.total_changes
        folders = {folder, *linked, *cached, *worktrees_seen(connection, folder)}
        return forget_folders(connection, folders), connection.total_changes > changes


def _is_named_in(lost: list[Path], folder: Path) -> bool:
    name = os.fsencode(folder)
    return any(name in path.read_bytes() for path in (*lost, *_index_files()))


def _index_files() -> list[Path]:
    """The index files in the cache, of every release."""
    return [path for path in cache_folder().glob("index-*.sqlite*") if path.suffix != ".lock"]


def _clear_shared_caches() -> None:
    """Clear what has no one project: the index keeps words by content, whoever has it."""
    if index_path().exists():
        index = Database()
        index.follow()
        # TRACE_DB may name a file that is no index.
        if not (index.in_memory and os.environ.get("TRACE_DB")):
            index.start_afresh()
        index.close()
    for path in (*_index_files(), *cache_folder().glob("output/*"), *unlabelled_files()):
        path.unlink(missing_ok=True)
