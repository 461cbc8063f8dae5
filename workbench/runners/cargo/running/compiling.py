"""The steps that only compile: check, build and clippy."""

from collections.abc import Iterable

from workbench.core.text import count
from workbench.proof.findings import Finding, has_error
from workbench.runners.cargo.results import CargoCheck, StepName
from workbench.runners.cargo.running.job import CargoJob, Invocation

MAX_SHOWN = {"error": 50, "info": 10}


def limited(findings: Iterable[Finding]) -> list[Finding]:
    """Keep the first few findings of each kind, errors first, and say how many more there are."""
    found, kept = list(findings), []
    for severity, limit in MAX_SHOWN.items():
        alike = [finding for finding in found if finding.severity == severity]
        kept += alike[:limit]
        if rest := alike[limit:]:
            message = f"{len(rest):,} more like these are not shown."
            kept.append(Finding(rest[0].code, rest[0].severity, message, package=rest[0].package))
    return kept


def build_findings(job: CargoJob, invocation: Invocation) -> list[Finding]:
    """What the compiler said, and cargo's own words if that does not explain a failure."""
    transcript = invocation.transcript
    findings = limited(transcript.findings.values())
    if invocation.interruption:
        return [invocation.interruption, *findings]
    failed = not transcript.built or (invocation.finished.exit_code and not transcript.suites)
    if failed and not has_error(findings):
        findings.insert(0, job.explain(transcript.text))
    return findings


def compile_summary(invocation: Invocation, findings: list[Finding]) -> str:
    severities = [finding.severity for finding in invocation.transcript.findings.values()]
    errors = severities.count("error") or int(has_error(findings))
    return f"{count(errors, 'error')}, {count(severities.count('info'), 'warning')}"


def compile_step(job: CargoJob, step: StepName, argv: list[str]) -> bool:
    job.begin(step)
    invocation = job.run(step, argv)
    findings = build_findings(job, invocation)
    job.settle(CargoCheck.COMPILES, findings)
    return job.end(step, findings, compile_summary(invocation, findings))
