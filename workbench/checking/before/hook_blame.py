"""Whether all that a failed hook names stood there before the change."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.checking.before.environment import refuse_other_environment
from workbench.checking.before.sides import Sides
from workbench.checking.change import Change
from workbench.checking.hooks.jobs import plan
from workbench.checking.hooks.lookup import Lookup
from workbench.checking.hooks.running import run_jobs
from workbench.checking.wording import MAX_COMMAND_CHARACTERS, shorten
from workbench.journal.records import AuditFinding, HookRun
from workbench.proof.mirror.listing import CannotTell
from workbench.proof.mirror.mirror import Mirror
from workbench.proof.source_tree import SourceTree

_PLACE = re.compile(
    r"""(?:-->|╭─\[|File "|Diff in|Would reformat:|would reformat|\[warn\])?\s*([^:(\]"]+)(.*)"""
)
_POSITION = re.compile(r"""^(?:[:(]|", line | at line )?\s*\d+(?:[:,]\s*\d+)?[:)\]]?""")
_QUOTED_CODE = re.compile(r"\d*\s*[|│]")
_OTHER_FAULT = re.compile(r"(?i)\w\.[a-z]+[:(]\d|^(?:--- )?(?:error|fatal|fail|failed)\b")
_RUNS_ELSEWHERE = re.compile(r"\b(?:docker|podman|kubectl|ssh|dmypy|eslint_d|prettierd)\b")

HookFinding = tuple[str, str]
"""A file, if one is found, and what is said of it without the line number, which edits move."""


def excuse_older_runs(change: Change, failed: Sequence[HookRun]) -> Iterator[AuditFinding]:
    """Mark each run whose findings the same hook has in the earlier files, and give a notice."""
    root = change.context.roots.project
    named = [(run, Counter(_places(run, run.output))) for run in failed if run.status == "failed"]
    named = [(run, found) for run, found in named if any(file for file, _ in found)]
    new_files = {str(file.path) for file in change.files if file.before.is_absent}
    named = [(run, found) for run, found in named if new_files.isdisjoint(f for f, _ in found)]
    if not named:
        return
    tree = SourceTree(change.context, root)
    mirror = Mirror(change.context, tree, change.facts.started or change.since)
    try:
        refuse_other_environment(change, mirror)
        earlier = _findings_before(change, mirror, Sides(change, tree), [run for run, _ in named])
    except CannotTell:
        return
    for run, found in named:
        if "bytes left out" not in run.output and found <= earlier[run.cwd, run.template]:
            run.is_older = True
            command = shorten(run.command, MAX_COMMAND_CHARACTERS)
            message = (
                f"A hook fails, and all that it names stood there before this change: {command}"
            )
            yield AuditFinding("OLDER_FAILURE", "", run.files[0], None, message)


def _findings_before(
    change: Change, mirror: Mirror, sides: Sides, failed: Sequence[HookRun]
) -> dict[tuple[str, str], Counter[HookFinding]]:
    """Run the failed hooks on the earlier files. Each is known by its folder and its template."""
    found = {(run.cwd, run.template): Counter[HookFinding]() for run in failed}
    jobs = plan(Lookup(change.context), "onStop", {Path(f) for run in failed for f in run.files})
    with mirror.holding(sides.before) as inside:
        for job, files in jobs.items():
            commands = tuple(each for each in job.commands if (str(job.folder), each) in found)
            if not commands:
                continue
            if any(_RUNS_ELSEWHERE.search(c) or _names(c, mirror.origin) for c in commands):
                raise CannotTell("the hook would run on the user's own files")
            twin = job._replace(
                folder=mirror.place(job.folder),
                project=mirror.place(job.project),
                commands=commands,
            )
            for run in run_jobs(inside, {twin: [mirror.place(file) for file in files]}):
                if run.status == "failed":
                    run.cwd, run.files = str(job.folder), [*map(mirror.as_the_users, run.files)]
                    output = mirror.as_the_users(run.output)
                    found[run.cwd, run.template] |= Counter(_places(run, output))
    return found


def _names(command: str, folder: Path) -> bool:
    spelt_out = re.sub(r"~(?=/)|\$\{?HOME\b}?", lambda _: str(Path.home()), command)
    return bool(re.search(rf"(?<![\w.}}]){re.escape(str(folder))}(?![\w.-])", spelt_out))


def _places(run: HookRun, output: str) -> Iterator[HookFinding]:
    """As linters print them: a place and its message on one line, or the file on a line above."""
    file = run.files[0] if len(run.files) == 1 else None
    lines = [line.strip()[:1000] for line in output.split("\n")]
    for number, line in enumerate(lines):
        place = _PLACE.fullmatch(line)
        path = os.path.normpath(os.path.join(run.cwd, place[1].strip())) if place else ""
        if place and os.path.isfile(path):
            file, message = path, re.sub(r"\bline \d+", "", _POSITION.sub("", place[2])).strip()
            is_heading = not place[2] and _POSITION.match(next(iter(lines[number + 1 :]), ""))
            if not is_heading:
                # rustc and ruff put the message above the place.
                yield file, message or (lines[number - 1] if place[2] and number else "")
        elif file and re.match(r"\d+:", line) and not _QUOTED_CODE.match(line):
            yield file, " ".join(_POSITION.sub("", line).split())
        elif _OTHER_FAULT.search(line) and not _QUOTED_CODE.match(line):
            yield "", re.sub(r"\d+|s\b", "", line)
