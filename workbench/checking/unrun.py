"""The changed lines that never ran, by the runs that prove a change."""

import os
from collections.abc import Iterator, Sequence, Set
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from workbench.audit.model import AuditCode
from workbench.checking.change import Change
from workbench.core.text import some
from workbench.files.digests import EVIDENCE_DIGITS
from workbench.journal.records import AuditFinding
from workbench.journal.turn_files import FileVersions
from workbench.languages.sides import is_test_side
from workbench.languages.statements import Statement, changed_statements, statements_in
from workbench.languages.table import language_of
from workbench.proof.census import behind_a_failure
from workbench.proof.lines import MAX_WATCHED_FILES
from workbench.proof.project import Project
from workbench.proof.records import LinesRun

MAX_RANGES_TOLD = 5


class UnrunLines(NamedTuple):
    """Of one changed source file."""

    path: str
    relative: str
    ranges: list[tuple[int, int]] | None
    """None where that is not known."""
    uncalled: Sequence[str] = ()
    """The functions that hold them, where the index told and no run."""

    def notices(self) -> Iterator[AuditFinding]:
        if self.ranges:
            spans = (f"{start}-{end}" if end > start else start for start, end in self.ranges)
            places = [f"{self.relative}:{span}" for span in spans]
            lack = f"no test calls {some(self.uncalled)}" if self.uncalled else "never ran"
            message = f"{some(places, MAX_RANGES_TOLD)} changed, and {lack}"
            name = ", ".join(self.uncalled)
            yield AuditCode.UNTESTED_CHANGE.at(self.path, self.ranges[0][0], name, message)


def unrun_lines(change: Change, projects: Sequence[Project], failed: Set[Path]) -> list[UnrunLines]:
    """For each changed source that the tests of these projects depend on.

    Nothing is known of the `failed` ones, since a failure ends a test early.
    """
    found: list[UnrunLines] = []
    records = {project: _current_lines(project) for project in projects}
    for file in change.files:
        path, source = str(file.path), file.after.content
        relative = os.path.relpath(path, change.context.roots.project)
        owners = [p for p in projects if p.depends_on(path)]
        is_source = language_of(path) and file.is_changed and not file.after.is_symlink
        if not (owners and source and is_source) or is_test_side(relative, source.__bytes__):
            continue
        change.context.cancel.check()
        seen = [records[p].get(path, []) for p in owners if path.endswith(p.harness.suffixes)]
        is_rust = path.endswith(".rs") and len(found) < MAX_WATCHED_FILES
        found.append(UnrunLines(path, relative, None))
        has_before = file.before.is_absent or file.before.content is not None
        if file.path in failed or not (has_before and (any(seen) or is_rust)):
            continue
        every = statements_in(path, source)
        idle = changed_statements(path, file.before.content or b"", source)
        if is_rust and idle:
            from workbench.checking.uncalled import uncalled_functions

            functions = uncalled_functions(change.context, path, {each.line for each in idle})
            idle = {s for s in idle if any(f.line <= s.line <= f.end_line for f in functions)}
            names = [each.qualified_name for each in functions]
            found[-1] = UnrunLines(path, relative, _ranges(every, idle) or None, names)
            continue
        ran = {key for runs in seen for run in runs for key in run.ran}
        idle = {each for each in idle if each.key not in ran}
        if not idle or all(any(_saw_all(run, file, change) for run in runs) for runs in seen):
            found[-1] = UnrunLines(path, relative, _ranges(every, idle))
    return found


def _current_lines(project: Project) -> dict[str, list[LinesRun]]:
    """By file, from the runs of all its tests on the files as they are."""
    history, by_file = project.history, dict[str, list[LinesRun]]()
    for record in history.records:
        is_cut = record.failed and behind_a_failure(record.not_run, has_steps=bool(record.command))
        if record.lines and record.is_complete and not is_cut and history.is_current(record):
            for name, lines in record.lines.items():
                by_file.setdefault(history.absolute(name), []).append(lines)
    return by_file


def _saw_all(run: LinesRun, file: FileVersions, change: Change) -> bool:
    """Whether a changed line that this run did not see cannot have run."""
    began_later = change.prompt is not None and change.prompt.started > run.since_time
    covers_change = began_later or run.since in ("", file.before.digest[:EVIDENCE_DIGITS])
    return covers_change and not run.is_blind


def _ranges(every: Sequence[Statement], idle: Set[Statement]) -> list[tuple[int, int]]:
    """Statements with no other between them make one range."""
    groups = (list(group) for is_idle, group in groupby(every, idle.__contains__) if is_idle)
    return [(group[0].line, max(each.end_line for each in group)) for group in groups]
