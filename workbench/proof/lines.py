"""Which lines of the changed files a run was seen to run.

The watchers of all runners share the folder `lines` of a run's scratch folder:

    wanted.json   the paths of the files to watch
    ran           text, appended to: a file's position in that list, and lines of it that ran
    started       text, appended to: on each line, a script that a test gave to an unwatched child

A file that `ran` never names was not watched. The line 0 says that more of it may have run unseen.
"""

import json
import os
from collections.abc import Sequence, Set
from pathlib import Path

from msgspec.structs import replace

from workbench.languages.sides import is_test_side
from workbench.languages.table import language_of
from workbench.proof.harness import Harness, HarnessRun
from workbench.proof.records import HarnessRecord, LinesRun

MAX_WATCHED_FILES = 300
UNSEEN = 0
STARTED = -1


def files_to_watch(harness: Harness) -> list[str]:
    """The changed sources. The gate may take a run that anyone made, so git's changes count too."""
    tree = harness.tree
    paths = dict.fromkeys([*sorted(harness.changed), *sorted(tree.uncommitted)])
    own = (p for p in paths if p.endswith(harness.suffixes) and language_of(p) and tree.lists(p))
    sources = [path for path in own if not is_test_side(tree.key(path), lambda: tree.read(path))]  # noqa: B023
    return sources[:MAX_WATCHED_FILES] if harness.sees_lines else []


def ask_for_lines(folder: Path, paths: Sequence[str]) -> None:
    if paths:
        folder.mkdir()
        (folder / "wanted.json").write_text(json.dumps(list(map(os.path.realpath, paths))))
        (folder / "ran").touch()
        (folder / "started").touch()


def reported_lines(folder: Path, paths: Sequence[str]) -> dict[str, set[int]]:
    if not paths:
        return {}
    started = (folder / "started").read_bytes().splitlines()
    lines = {os.path.realpath(os.fsdecode(script)): {STARTED} for script in started}
    for row in (folder / "ran").read_bytes().split(b"\n")[:-1]:
        position, *ran = map(int, row.split())
        lines.setdefault(paths[position], set()).update(ran)
    return lines


def lines_to_record(
    harness: Harness, run: HarnessRun, earlier: HarnessRecord | None
) -> dict[str, LinesRun]:
    """What this run saw. `earlier` is the run that answers for the tests which it spared."""
    recorded = {}
    for path in files_to_watch(harness):
        name, lines = harness.relative(path), run.lines.get(path) if run.command else set()
        old = earlier.lines.get(name) if earlier else None
        then = earlier.files.get(name, "") if earlier else ""
        if lines is None:
            if old and then == harness.tree.digest_at(path):
                recorded[name] = old
            continue
        if old is None:
            old = LinesRun(since=then, since_time=earlier.ended if earlier else 0)
        ran = _keys_run(harness, path, lines, set(old.ran))
        recorded[name] = replace(old, ran=ran, is_blind=old.is_blind or UNSEEN in lines)
    return recorded


def _keys_run(harness: Harness, path: str, lines: Set[int], earlier: Set[int]) -> list[int]:
    from workbench.languages.statements import statements_in

    unreached = harness.unreached_lines(path) if earlier else ()
    return [
        each.key
        for each in (statements_in(path, harness.tree.read(path)) if lines or earlier else ())
        if (each.key in earlier and each.line not in unreached)
        or not lines.isdisjoint(range(each.line, each.end_line + 1))
    ]
