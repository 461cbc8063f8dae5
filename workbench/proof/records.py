"""A run as the journal keeps it: add fields with defaults, and remove none."""

import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from workbench.core.diagnostics import ToolError
from workbench.core.project_cache import cache_of, make_cache_of
from workbench.core.response import Record
from workbench.core.text import printable
from workbench.core.tool import Context
from workbench.core.wire import encode_line
from workbench.journal import test_runs
from workbench.journal.database import Journal
from workbench.proof.census import NotRun
from workbench.proof.evidence import Proof
from workbench.proof.findings import Finding

FORMAT_VERSION = 1
MAX_DIGESTS = 100_000
_UNRECORDED = "unrecorded-failure"
"""An empty file in a project's cache, which even a full disk has room for."""

Extent = Literal["whole", "affected", "partial"]


class LinesRun(Record):
    """What ran of one changed file."""

    ran: list[int] = []
    """The keys of the statements, as `languages/statements.py` makes them."""
    is_blind: bool = False
    """More of them may have run unseen."""
    since: str = ""
    since_time: float = 0
    """Spared tests ran the file unwatched, with this digest and by this time. So the record tells
    only of what changed since."""


class HarnessRecord(Record):
    """One run, bound to files that are named from the project's root.

    A runner may add the fields that its own tools show, in `Harness.record_type`.
    """

    format: int = FORMAT_VERSION
    extent: Extent = "partial"
    is_complete: bool = msgspec.field(default=False, name="isBaseline")
    """It accounted for every test, though some may have failed."""
    proof: Proof = msgspec.field(default_factory=Proof)
    """Of the project as a whole."""
    proofs: dict[str, Proof] = {}
    """Of each unit that it ran, where the runner has several."""
    variant: list[str] = []
    """The flags that chose how those units were built."""
    summary: str = ""
    """The runner's own line on the run, if it has one."""
    diagnostics: list[Finding] = []
    failed: dict[str, str] = {}
    """The file of each failed test, by id."""
    failure_marks: dict[str, str] = {}
    """How each of them failed, as `failure_mark` puts it, and at which line."""
    passed_by_file: dict[str, int] = {}
    """Includes the tests that were spared, and has 0 for a file in which none passed."""
    not_run: list[NotRun] = []
    uncompiled: list[NotRun] = []
    features: list[str] = []
    cannot_run: str | None = None
    program: str = ""
    toolchain: dict[str, str] = {}
    files: dict[str, str] = {}
    inputs: list[str] = []
    links: dict[str, list[str]] = {}
    reads_unseen: bool = False
    edited_during: list[str] = []
    rewritten: list[str] = []
    """Files that were written during the run and ended up as they began."""
    products: list[str] = []
    """Files that the tests write."""
    command: str | None = None
    """The key of the project's own command, or "" for the plain runner. Older records lack it."""
    ended: float = 0
    timeout: float = 0
    """The seconds that it was allowed."""
    exit_code: int = 0
    is_observed: bool = True
    reporting: list[str] = []
    """The families of all the runners that reported in the same start of the command."""
    definition: str = ""
    """A digest of the command's text."""
    is_unwatched: bool = False
    """That command passes only without our watchers."""
    count_by_file: dict[str, int] = {}
    """How many results each file had, of any outcome."""
    lines: dict[str, LinesRun] = {}


class RecordedRun(NamedTuple):
    id: int
    started: float
    record: HarnessRecord
    session: str | None
    tool: str


class _DecodedRuns:
    """The records that were decoded so far. They never change."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.by_project: dict[tuple[str, str], dict[tuple[int, float], RecordedRun]] = {}
        self.unrecorded: dict[Path, float] = {}
        """When a failure of each project could not be stored, should the cache refuse it too."""


def recorded_runs(
    context: Context, root: Path, runner: str, shape: type[HarnessRecord]
) -> list[RecordedRun]:
    """A project's runs, newest first, back to one that is lost: it may have been a failure."""
    journal, decoded = context.resources.get(Journal), context.resources.get(_DecodedRuns)
    project, lost_at = (printable(str(root)), runner), decoded.unrecorded.get(root, 0)
    with suppress(OSError):
        lost_at = max(lost_at, (cache_of(root) / _UNRECORDED).stat().st_mtime)
    with (
        decoded.lock,
        journal.reading() as connection,
        closing(test_runs.newest_first(connection, *project)) as rows,
    ):
        known, runs, digests = decoded.by_project.get(project, {}), {}, 0
        for run_id, started, text, session, tool in rows:
            key = run_id, started
            record = known[key].record if key in known else _decode(text, shape)
            if record is None or started < lost_at:
                break
            runs[key] = RecordedRun(*key, record, session, tool)
            # Runs of single units add up, so more of them are needed.
            most = MAX_DIGESTS * (3 if record.proofs else 1)
            if (digests := digests + len(record.files)) > most and record.is_complete:
                break
        decoded.by_project[project] = runs
    return list(runs.values())


def _decode(text: str, shape: type[HarnessRecord]) -> HarnessRecord | None:
    try:
        record = msgspec.json.decode(text, type=shape)
    except msgspec.DecodeError:
        return None
    return record if record.format <= FORMAT_VERSION else None


def store(
    context: Context, root: Path, runner: str, started: float, tool: str, record: HarnessRecord
) -> None:
    journal, text = context.resources.get(Journal), encode_line(record).decode().rstrip()
    try:
        test_runs.add_run(
            journal, printable(str(root)), runner, context.session, started, tool, text
        )
    except ToolError:
        if record.proof.failed:
            context.resources.get(_DecodedRuns).unrecorded[root] = time.time()
            with suppress(OSError):
                (make_cache_of(root) / _UNRECORDED).touch()
        raise
