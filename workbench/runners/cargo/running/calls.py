"""One call of cargo and what it printed, whether we started it or the project's command did."""

import time
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from msgspec.structs import replace

from workbench.core import process
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.runners.cargo.findings import limited
from workbench.runners.cargo.output.nextest import NextestResults
from workbench.runners.cargo.output.transcript import Transcript
from workbench.runners.cargo.running.failures import results_of
from workbench.runners.cargo.running.freshness import BuiltUnit, find_stale, units_of
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.nextest import nextest_commands
from workbench.runners.cargo.running.request import SELECTORS
from workbench.runners.cargo.workspace.metadata import Package

MAX_OUTPUT_BYTES = 256 * 1024 * 1024
MAX_OUTPUT_LINES = 3_000_000


def documented(packages: Sequence[Package]) -> list[Package]:
    return [package for package in packages if package.library and package.library.doctest]


class CargoCall:
    def __init__(
        self, job: CargoJob, flags: Sequence[str], packages: Sequence[Package], started_ns: int
    ) -> None:
        """Prepare for a call that may test these packages. Naming targets drops the doctests."""
        named = list(filter(SELECTORS.fullmatch, flags))
        with_docs = packages if "--doc" in named else [] if named else documented(packages)
        self.transcript = Transcript(job.root, job.metadata.members, with_docs, job.tell)
        self.units: list[BuiltUnit] = []
        self.stale: list[BuiltUnit] = []
        self.exit_code: int | None = None
        self.interruption: Finding | None = None
        """Why we ended it: the timeout, or endless output."""
        self.size = self.lines = self._reported = 0
        self._job, self._started_ns, self._nextest = job, started_ns, NextestResults()

    def take(self, source: str, lines: list[bytes]) -> bool:
        """Read what cargo, or nextest's list or run, printed. Says whether to stop the call."""
        job, transcript = self._job, self.transcript
        if self.size > MAX_OUTPUT_BYTES or self.lines > MAX_OUTPUT_LINES:
            return True
        self.size, self.lines = self.size + sum(map(len, lines)), self.lines + len(lines)
        for line in lines:
            was_building = transcript.built is None
            if source != "cargo" and line.startswith(b"{"):
                self._nextest.feed(line)
            elif source != "nextest":
                transcript.feed(line)
            if was_building and transcript.built is not None:
                job.first_build_ns = job.first_build_ns or time.time_ns()
                self.units += units_of(transcript.units, job.metadata, job.before, self._started_ns)
                self.stale = find_stale(self.units, job.before)
        # A header of doctests may yet turn out to be the output of the binary before it.
        if transcript.suites and not (self.stale or transcript.suites[-1].is_doc):
            self._report(len(transcript.suites) - 1)
        return bool(self.stale)

    def end(self) -> None:
        """Give the job all that a call with sound binaries has built and run."""
        self._nextest.add_to(self.transcript)
        self._job.units += self.units
        self._report(len(self.transcript.suites))

    def _report(self, ended: int) -> None:
        for binary in self.transcript.suites[self._reported : ended]:
            results = list(results_of(self._job, binary, binary.section.results))
            self._job.tests += results
            self._job.tell(f"ran {binary.label}", results)
        self._reported = ended

    def build_findings(self) -> list[Finding]:
        """What the compiler said, and cargo's own words if that does not explain a failure."""
        transcript = self.transcript
        findings = limited(transcript.findings.values())
        if self.interruption:
            return [self.interruption, *findings]
        failed = not transcript.built or (self.exit_code and not transcript.suites)
        if failed and not has_error(findings):
            findings.insert(0, self._job.explain(transcript.text))
        return findings


def run_cargo(job: CargoJob, argv: list[str]) -> CargoCall:
    """Run a command with JSON messages. If it reuses a stale binary, clean and start again."""
    cleaned: set[str] = set()
    while (call := _attempt(job, argv)).stale:
        ids = {unit.message.package_id for unit in call.stale}
        job.clean(call.stale, again=ids <= cleaned)
        cleaned |= ids
    call.end()
    return call


def _attempt(job: CargoJob, argv: list[str]) -> CargoCall:
    head = list(takewhile(lambda word: word != "--", argv))
    call, commands = CargoCall(job, head, job.packages, time.time_ns()), {"cargo": argv}
    if argv[1] == "nextest":
        commands = nextest_commands(head[:1], head[3:], argv[len(head) :])
    for source, command in commands.items():
        job.commands += [] if source == "list" else [process.shown(command)]
        if source == "nextest":
            job.tell("running nextest")
        finished = job.programs.execute(command, job.timeout, partial(call.take, source))
        call.exit_code = finished.exit_code
        call.interruption = _interruption(job, call, command, finished)
        if call.exit_code or call.interruption or call.stale:
            break
    return call


def _interruption(
    job: CargoJob, call: CargoCall, argv: list[str], finished: process.Finished
) -> Finding | None:
    last = call.transcript.suites[-1] if call.transcript.suites else None
    where, package = (f" in {last.label}", last.package.name) if last else ("", None)
    if finished.timed_out:
        return replace(job.timeout_finding(argv, where), package=package)
    if not finished.stopped:
        return None
    message = (
        f"cargo {argv[1]} was stopped{where} after {call.lines:,} lines and "
        f"{call.size >> 20} MiB of output. Look for a test that prints without end."
    )
    return Finding(ProofCode.INCOMPLETE_TEST_OUTPUT, "error", message, package=package)
