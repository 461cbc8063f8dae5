"""Running the test binaries with nextest, where the workspace is set up for it."""

import os
from collections.abc import Sequence

from workbench.core import process
from workbench.proof.findings import Finding
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.output.nextest import NextestResults, read_listing
from workbench.runners.cargo.running.job import CargoJob, Invocation
from workbench.runners.cargo.running.request import OUTPUT_FLAGS

_HARNESS_FLAGS = ("--exact", "--ignored", "--include-ignored", "--skip")
_REPORTING = ("--no-fail-fast", "--no-tests=pass", "--message-format=libtest-json")


def is_configured(job: CargoJob) -> bool:
    return os.path.isfile(job.root / ".config/nextest.toml")


def uses_nextest(job: CargoJob) -> bool:
    """Whether nextest runs the tests. Flags that only cargo knows keep a run with cargo."""
    flags = {word for word in job.extra.harness if word.startswith("-")}
    is_plain = (
        flags.issubset(_HARNESS_FLAGS)
        and not job.extra.other
        and "--doc" not in job.extra.selectors
    )
    return is_plain and is_configured(job) and process.find_program("cargo-nextest") is not None


def absence(job: CargoJob) -> list[Finding]:
    if not is_configured(job) or process.find_program("cargo-nextest"):
        return []
    message = (
        "The workspace configures nextest, which is not installed, so cargo ran the tests and they "
        "shared a process. Run `cargo install --locked cargo-nextest`."
    )
    return [Finding(Code.NEXTEST_MISSING, "info", message)]


def nextest_command(job: CargoJob, verb: str, selectors: Sequence[str], *flags: str) -> list[str]:
    argv = job.command("nextest", *selectors)[2 : -len(OUTPUT_FLAGS)]
    argv = [f"--cargo-{word[2:]}" if word.startswith("--profile") else word for word in argv]
    tail = ["--", *job.extra.harness] if job.extra.harness else []
    return ["cargo", "nextest", verb, *argv, *flags, "--color=never", *tail]


def run_with_nextest(job: CargoJob, selectors: Sequence[str]) -> Invocation:
    """Have cargo build, so that stale binaries are found, and nextest list and run."""
    built = job.run("test", job.command("test", *selectors, "--no-run"))
    if built.interruption or built.finished.exit_code:
        return built
    lines: list[bytes] = []
    argv = nextest_command(job, "list", selectors, "--message-format=json")
    finished = job.programs.execute(argv, job.timeout, lines.extend)
    if listing := read_listing(lines):
        results = NextestResults()

        def on_lines(lines: list[bytes]) -> None:
            for line in lines:
                results.feed(line)

        argv = nextest_command(job, "run", selectors, *_REPORTING)
        job.commands.append(process.shown(argv))
        job.tell("test", "running nextest")
        finished = job.programs.execute(argv, job.timeout, on_lines)
        results.add_to(built.transcript, listing)
    interruption = job.timeout_finding(argv) if finished.timed_out else None
    if finished.exit_code and not (
        interruption or any(b.section.results for b in built.transcript.suites)
    ):
        interruption = job.explain(finished.stdout.decode(errors="replace"))
    return built._replace(finished=finished, interruption=interruption)
