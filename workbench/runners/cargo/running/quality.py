"""The declared checks: clippy and rustfmt."""

import os
import re

from msgspec.structs import replace

from workbench.core.text import count
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.output.transcript import ESCAPES
from workbench.runners.cargo.results import CargoCheck, CargoStep
from workbench.runners.cargo.running.compiling import build_findings, compile_summary, limited
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.request import package_flags
from workbench.runners.cargo.workspace.checks import DeclaredCheck

_ABSENT = re.compile(r"no such (sub)?command|is not installed for the toolchain")
_DIFF = re.compile(r"^Diff in (.+?)(?::| at line )(\d+):$", re.M)


def check_command(job: CargoJob, check: DeclaredCheck) -> list[str]:
    if check == "clippy":
        return job.command("clippy", *job.all_but_benches())
    # `--all` would take in path dependencies that are no members.
    return ["cargo", "fmt", *package_flags(job.report.packages), "--check"]


def check_step(job: CargoJob, check: DeclaredCheck) -> None:
    job.begin(check)
    outcome = _clippy(job) if check == "clippy" else _format(job)
    if outcome is None:
        component = "rustfmt" if check == "fmt" else check
        message = (
            f"The workspace declares {component}, which this toolchain lacks, so the check did not "
            f"run. Run `rustup component add {component}`."
        )
        job.findings.append(Finding(Code.QUALITY_GATE_UNAVAILABLE, "warning", message))
        job.report.steps.append(CargoStep(check, "skipped", f"{component} is not installed"))
        return
    findings, summary = outcome
    job.settle(CargoCheck(check), findings)
    job.end(check, findings, summary)


def _clippy(job: CargoJob) -> tuple[list[Finding], str] | None:
    """The project's own lint levels decide: what it only warns of does not fail the check."""
    invocation = job.run("clippy", check_command(job, "clippy"))
    if invocation.transcript.built is None and _ABSENT.search(invocation.transcript.text):
        return None
    findings = [_as_lint(finding) for finding in build_findings(job, invocation)]
    return findings, compile_summary(invocation, findings)


def _as_lint(finding: Finding) -> Finding:
    if finding.code == ProofCode.COMPILE_FAILED:
        return replace(finding, code=Code.QUALITY_GATE_FAILED)
    if (finding.error_code or "").startswith("clippy::"):
        return replace(finding, severity="warning")
    return finding


def _format(job: CargoJob) -> tuple[list[Finding], str] | None:
    argv = check_command(job, "fmt")
    finished = job.run_plain(argv)
    text = ESCAPES.sub("", finished.stdout.decode(errors="replace"))
    if finished.timed_out:
        return [job.timeout_finding(argv)], "timed out"
    if not finished.exit_code:
        return [], "formatted"
    files = {os.path.normpath(path): int(line) for path, line in reversed(_DIFF.findall(text))}
    if not files and _ABSENT.search(text):
        return None
    message = "rustfmt would change this file. Run `cargo fmt`."
    findings = limited(
        Finding(Code.QUALITY_GATE_FAILED, "error", message, *place)
        for place in sorted(files.items())
    )
    if not has_error(findings):
        findings = [replace(job.explain(text), code=Code.QUALITY_GATE_FAILED)]
    return findings, f"{count(len(files), 'file')} to format"
