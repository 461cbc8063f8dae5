"""What went wrong in a turn, each with its place and the line of output that says why."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from workbench.core.diagnostics import Diagnostic, Severity
from workbench.core.text import count
from workbench.journal.records import AuditFinding, HookRun, Turn

MAX_SEARCHED_LINES = 500
SHOWN_AS_RUNS = ("HOOK_FAILED", "HOOK_TIMEOUT")

_PLACE = re.compile(
    r"""(?:File ")?((?:[^\s:"'()][^:"'()]{0,400})\.\w+)(?::|\(|", line )(\d+)(?:[:,](\d+))?"""
)
_BARE_LINE = re.compile(r"(\d+):")
_DEPENDENCY = re.compile(r"/(?:site-packages|node_modules)/")


class Mention(NamedTuple):
    path: str
    line: int
    column: int
    text: str
    """The line of output that names the place."""


class Problem(NamedTuple):
    severity: Severity
    title: str
    mention: Mention | None
    source: HookRun | Diagnostic | AuditFinding
    detail: str = ""
    """The first line of output, for a problem without a place."""

    @property
    def full_text(self) -> str:
        if isinstance(self.source, HookRun):
            return f"`{self.source.command}` failed:\n{self.source.output.strip()}"
        if isinstance(self.source, AuditFinding) and self.mention and self.mention.text:
            return f"{self.source.message}, and also at {self.mention.text}"
        return self.source.message


def problems_of(turn: Turn) -> Iterator[Problem]:
    """List a report's failures, then its findings, then its notices."""
    for run in turn.runs:
        if run.status != "passed" and run.hook == "onStop":
            outcome = "Timed out" if run.status == "timeout" else "Failed"
            title = f"{outcome}: {short_command(run)}"
            detail = run.output.strip().partition("\n")[0][:1000]
            yield Problem("error", title, mention_in(run), run, detail)
    told = {*SHOWN_AS_RUNS, *(finding.code for finding in (*turn.findings, *turn.notices))}
    for note in turn.diagnostics:
        is_grave = note.severity == "error" or turn.status == "unchecked"
        if is_grave and note.severity != "info" and note.code not in told:
            title, *rest = note.for_a_person.split("\n")
            detail = next(filter(None, map(str.strip, rest)), "")
            mention = mention_at(
                note.path, note.line, note.column, detail or title.partition(": ")[2]
            )
            yield Problem(note.severity, title, mention, note, detail)
    dangling: dict[str, list[AuditFinding]] = {}
    for finding in turn.findings:
        if finding.code == "DANGLING_REFERENCE":
            dangling.setdefault(finding.name, []).append(finding)
        else:
            mention = mention_at(finding.path, finding.line)
            yield Problem("warning", finding.message, mention, finding)
    for name, (first, *others) in dangling.items():
        title = f"{count(len(others) + 1, 'use')} of the removed {name}"
        more = " ".join(f"{os.path.basename(each.path)}:{each.line}" for each in others)
        mention = Mention(first.path, first.line or 1, 1, more)
        yield Problem("error", title, mention, first)
    for notice in turn.notices:
        yield Problem("info", notice.message, mention_at(notice.path, notice.line), notice)


def mention_at(
    path: str | None, line: int | None, column: int | None = None, text: str = ""
) -> Mention | None:
    """What concerns a whole project names its folder, which is no place to show."""
    return Mention(path, line or 1, column or 1, text) if path and not os.path.isdir(path) else None


def short_command(run: HookRun) -> str:
    """A hook's command with relative paths, since absolute ones would crowd out the rest."""
    return run.command.replace(f"{run.cwd}/", "")[:1000]


def mention_in(run: HookRun) -> Mention | None:
    """The first place in the project that a hook's output names, or else its first file."""
    lines = [line.strip()[:1000] for line in run.output.split("\n")]
    lines = list(islice(filter(None, lines), MAX_SEARCHED_LINES))
    for number, text in enumerate(lines):
        if len(run.files) == 1 and (bare := _BARE_LINE.match(text)):
            return Mention(run.files[0], int(bare[1]), 1, text[bare.end() :].strip())
        for found in _PLACE.finditer(text):
            if path := _existing(run.cwd, found[1]):
                # rustc and ruff put the place on a line of its own, below the message.
                words = text[found.end() :].lstrip(":) ") or lines[max(0, number - 1)]
                return Mention(path, int(found[2]), int(found[3] or 1), words)
    return Mention(run.files[0], 1, 1, lines[0] if lines else "") if run.files else None


def _existing(folder: str, words: str) -> str | None:
    """The file that some words end in. A name may hold spaces, so each tail is tried."""
    parts = words.split(" ")
    for start in range(len(parts)):
        path = os.path.normpath(os.path.join(folder, " ".join(parts[start:])))
        is_own = path.startswith(os.path.join(folder, "")) and not _DEPENDENCY.search(path)
        if is_own and os.path.isfile(path):
            return path
    return None
