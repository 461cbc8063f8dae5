"""Whether a run is green, and its failures in a form that is enough to act on.

Green needs all of: an end-of-run report, no failed test, a passed one, and the exit code 0.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from workbench.core.diagnostics import Fault, Severity
from workbench.core.text import count, some
from workbench.proof.findings import Finding, ProofCode, failure_mark, has_error
from workbench.proof.harness import Harness, HarnessRun
from workbench.proof.results import TestFailure

MAX_OUTPUT_LINES = 30
MAX_OUTPUT_CHARACTERS = 2000
MAX_MESSAGE_CHARACTERS = 1000
MAX_FAILURE_FINDINGS = 20
MAX_FINDINGS_WITH_OUTPUT = 3
MAX_REPEATS_NAMED = 10

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_FOLDERS = re.compile(r"(?<![\w.])/(?:[^\s/]+/){2,}")  # They differ in the mirror.
_MAKE_MOVES = r"(g?make\S*: (Entering|Leaving) directory .*\n?)*"
_MAKE_DID_NOTHING = (
    rf"{_MAKE_MOVES}g?make\S*: (\S+ is up to date|Nothing to be done for \S+)\.\n?{_MAKE_MOVES}"
)


def plain(text: str) -> str:
    return _ESCAPES.sub("", text).replace("\r\n", "\n")


def ending(text: str) -> str:
    lines = [line.rstrip() for line in plain(text[-20_000:]).split("\n") if line.strip()]
    return "\n".join(lines[-MAX_OUTPUT_LINES:])[-MAX_OUTPUT_CHARACTERS:]


def beginning(text: str) -> str:
    """Where it is cut, a mark keeps it apart from a text that only begins alike."""
    lines = [line.rstrip() for line in plain(text[:50_000]).strip().split("\n") if line.strip()]
    whole, shown = "\n".join(lines), "\n".join(lines[:MAX_OUTPUT_LINES])[:MAX_MESSAGE_CHARACTERS]
    if shown == whole:
        return shown
    return f"{shown}\n… (cut; mark {failure_mark(_FOLDERS.sub('', whole))})"


def assess(run: HarnessRun, harness: Harness, spared: int, timeout: float) -> list[Finding]:
    """What is wrong with a run, besides its failed tests and its gaps."""
    runner = f"`{harness.own_command.line}`" if harness.own_command else harness.runner
    finished, findings = run.finished, list(run.problems)
    printed = finished.stdout.decode(errors="replace") if run.output is None else run.output
    said = f"\n{text}" if (text := ending(printed)) else " It printed nothing."
    during = f" in {some(run.running)}" if run.running else ""
    exited = f"exited with {finished.exit_code}"
    if finished.exit_code < 0:
        exited = f"was killed by signal {-finished.exit_code}"

    def refuse(code: str, message: str) -> None:
        findings.append(Finding(code, "error", message))

    if run.overdue:
        refuse(Fault.TIMEOUT.value, f"{run.overdue} Look for what hangs.")
    elif finished.timed_out:
        remedy = "Look for what hangs, or raise tests.timeout_seconds."
        refuse(Fault.TIMEOUT.value, f"{runner} was stopped{during} after {timeout:g} s. {remedy}")
    elif not run.is_observed:
        if finished.exit_code:
            message = f"{runner} {exited}, and no test was reported as failed.{said}"
            refuse(ProofCode.RUNNER_FAILED, message)
        elif re.fullmatch(_MAKE_DID_NOTHING, printed.strip()):
            remedy = "If a file or folder has the target's name, list the target under .PHONY."
            refuse(ProofCode.ZERO_TESTS_RUN, f"{runner} ran nothing. {remedy}{said}")
    elif not run.ended:
        message = f"{runner} {exited}{during} before it reported the end of its run.{said}"
        refuse(ProofCode.INCOMPLETE_TEST_OUTPUT, message)
    elif run.failures and not finished.exit_code:
        message = (
            f"{runner} {exited} although {count(len(run.failures), 'test')} failed. "
            "Look for a plugin or a setting that overrides the outcome."
        )
        refuse(ProofCode.RUNNER_FAILED, message)
    elif not (run.failures or has_error(findings)):
        if not (spared or run.units or any(result.outcome == "passed" for result in run.results)):
            refuse(ProofCode.ZERO_TESTS_RUN, _why_no_pass(run, runner, said))
        elif finished.exit_code:
            refuse(ProofCode.RUNNER_FAILED, f"{runner} {exited} although no test failed.{said}")
    return findings


def _why_no_pass(run: HarnessRun, runner: str, said: str) -> str:
    message = f"No test passed under {runner}, so the run proves nothing."
    if causes := list(dict.fromkeys(gap.detail for gap in run.gaps)):
        return f"{message} {count(len(run.gaps), 'test')} did not run: {'; '.join(causes[:2])}."
    return f"{message} Write a test, or correct the selection.{said}"


def folded(failures: Sequence[TestFailure], *, by_place: bool = False) -> list[TestFailure]:
    """One for each place and message, or for each place."""
    groups: dict[tuple[object, ...], list[TestFailure]] = {}
    for each in failures:
        key = each.path, each.line, None if by_place and each.line else each.message
        groups.setdefault(key, []).append(each)
    return [
        replace(first, repeats=len(rest), also=[each.name for each in rest[:MAX_REPEATS_NAMED]])
        for first, *rest in groups.values()
    ]


def failure_findings(
    failures: Sequence[TestFailure], severity: Severity = "error"
) -> Iterator[Finding]:
    groups = folded(failures, by_place=True)
    for number, each in enumerate(groups[:MAX_FAILURE_FINDINGS]):
        lines = [f"{each.name} failed: {each.message}"]
        if each.output and each.output not in each.message and number < MAX_FINDINGS_WITH_OUTPUT:
            lines.append(each.output)
        if each.repeats:
            lines.append(f"{each.repeats:,} more failed here, such as {some(each.also[:3])}.")
        yield Finding(
            ProofCode.TESTS_FAILED,
            severity,
            "\n".join([*lines, f"Rerun: {each.rerun}"]),
            each.path,
            each.line,
            test=each.name,
            rerun=each.rerun,
        )
    if rest := groups[MAX_FAILURE_FINDINGS:]:
        more = count(sum(1 + each.repeats for each in rest), "more test")
        message = f"{more} failed: {some(each.name for each in rest)}."
        yield Finding(ProofCode.TESTS_FAILED, severity, message)
