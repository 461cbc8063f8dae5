"""A run as the journal keeps it. This is users' data: add fields with defaults, remove none."""

import threading
from pathlib import Path
from typing import NamedTuple

import msgspec

from workbench.core.response import Record
from workbench.core.text import printable
from workbench.core.tool import Context
from workbench.core.wire import encode_line
from workbench.journal import cargo_runs
from workbench.journal.database import Journal
from workbench.proof.evidence import Proof
from workbench.proof.findings import Finding
from workbench.runners.cargo.results import MemberBuild, TestReport
from workbench.runners.cargo.workspace.layout import Crate

MAX_RUNS = 100
MAX_HASHES = 300_000
FORMAT_VERSION = 1


class RunRecord(Record):
    format: int = FORMAT_VERSION
    ok: bool = False
    summary: str = ""
    duration_ms: int = 0
    report: TestReport = msgspec.field(default_factory=TestReport)
    diagnostics: list[Finding] = []
    compiler: str = ""
    """`Choice.identity` of the toolchain."""
    variant: list[str] = []
    """The flags that chose features, profile and platform."""
    crates: list[Crate] = []
    gates: list[str] = []
    """The quality gates that the workspace declared."""
    proofs: dict[str, Proof] = {}
    builds: dict[str, MemberBuild] = {}
    files: dict[str, str] = {}
    """The hash of each file that matters, by its path from the workspace root."""
    edited_during: list[str] = []
    rewritten: list[str] = []
    """Sources that were written during the run and ended up as they began."""


class Run(NamedTuple):
    id: int
    session: str | None
    started: float
    tool: str
    record: RunRecord


class RunHistory:
    """Records never change, so each is decoded once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs: dict[Path, dict[int, Run]] = {}

    def latest(self, journal: Journal, root: Path) -> list[Run]:
        with self._lock:
            known, runs, hashes = self._runs.get(root, {}), {}, 0
            for run_id in cargo_runs.latest_ids(journal, printable(str(root)), MAX_RUNS):
                run = known.get(run_id) or _decode(cargo_runs.read_run(journal, run_id))
                if run is None:
                    # It may be a failure, so what lies before it proves nothing.
                    break
                runs[run_id] = run
                if (hashes := hashes + len(run.record.files)) > MAX_HASHES:
                    break
            self._runs[root] = runs
            return list(runs.values())

    def close(self) -> None:
        self._runs.clear()


def _decode(stored: cargo_runs.StoredRun | None) -> Run | None:
    if stored is None:
        return None
    try:
        record = msgspec.json.decode(stored.record, type=RunRecord)
    except msgspec.DecodeError:
        return None
    if record.format > FORMAT_VERSION:
        return None
    return Run(stored.id, stored.session, stored.started, stored.tool, record)


def latest_runs(context: Context, root: Path) -> list[Run]:
    """Newest first."""
    return context.resources.get(RunHistory).latest(context.resources.get(Journal), root)


def newest_record(context: Context, root: Path) -> RunRecord:
    """An empty one before the first run."""
    journal = context.resources.get(Journal)
    ids = cargo_runs.latest_ids(journal, printable(str(root)), 1)
    run = _decode(cargo_runs.read_run(journal, ids[0])) if ids else None
    return run.record if run else RunRecord()


def store(context: Context, root: Path, tool: str, started: float, record: RunRecord) -> None:
    journal, text = context.resources.get(Journal), encode_line(record).decode().rstrip()
    cargo_runs.add_run(journal, printable(str(root)), context.session, started, tool, text)
