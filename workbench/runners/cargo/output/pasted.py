"""Findings in output that the caller brings: JSON messages, rustc's text, or a test run."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from workbench.core.diagnostics import Fault
from workbench.proof.assessment import ending
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.output.compiler import (
    CompilerReport,
    ErrorCode,
    SourceSpan,
    decode_message,
    finding_of,
)
from workbench.runners.cargo.output.libtest import BinaryOutput
from workbench.runners.cargo.output.nextest import pasted_failures
from workbench.runners.cargo.output.panics import printed_before_panic, read_failure
from workbench.runners.cargo.output.transcript import ESCAPES, MAX_LINE_BYTES
from workbench.runners.cargo.workspace.cargo_errors import REFUSAL_ADVICE, explain

_ERROR = re.compile(r"^error(?:\[(\w+)\])?: (.+)((?:\n(?!error|warning).+){0,200})", re.M)
_PLACE = re.compile(r"^ *(?:-->|:::) (.+?):(\d{1,9}):(\d{1,9})$", re.M)
_SHORT = re.compile(r"^(\S+\.rs):(\d{1,9}):(\d{1,9}): error(?:\[(\w+)\])?: (.+)", re.M)
_LABEL = re.compile(r"\^+ (?!help: )(.+)")
_HELP = re.compile(r"\bhelp: (.+)")
_HEADER = re.compile(r" +(Running|Doc-tests) ")


def read_pasted(output: str, root: Path, check_cancelled: Callable[[], None]) -> list[Finding]:
    findings: list[Finding] = []
    sections, plain = [BinaryOutput()], []
    for line in ESCAPES.sub("", output).split("\n"):
        check_cancelled()
        message = decode_message(line.strip().encode(errors="replace"))
        if message is None:
            line = line.rstrip("\r")[:MAX_LINE_BYTES].encode(errors="replace").decode()
            if _HEADER.match(line):
                sections.append(BinaryOutput())
            sections[-1].feed(line)
            plain.append(line)
        elif message.message and (found := finding_of(message.message, root, None)):
            findings.append(found)
    text = "\n".join(plain)
    findings += (_failed(name, printed, root) for name, printed in pasted_failures(plain))
    # nextest quotes a whole run of libtest for each failure.
    sections = [] if any(each.test for each in findings) else sections
    findings += (each for section in sections for each in _test_failures(section, root))
    if not has_error(findings):
        findings += _compiler_errors(text, root)
    if not has_error(findings):
        findings += _other_failure(text, root)
    return list(dict.fromkeys(findings))


def _failed(name: str, output: str, root: Path, printed: str = "") -> Finding:
    failure = read_failure(name, output, root)
    message = f"{name} failed: {failure.message or 'it printed nothing.'}\n{ending(printed)}"
    return Finding(ProofCode.TESTS_FAILED, "error", message.rstrip(), *failure[1:], test=name)


def _test_failures(section: BinaryOutput, root: Path) -> Iterator[Finding]:
    outcome = section.outcome(several_blocks=True, names_expected=False)
    names = section.failures(outcome) if outcome.announced else list(section.details)
    for name in names:
        yield _failed(name, section.detail(name), root, printed_before_panic(section.detail(name)))
    if outcome.problem:
        ended = f" It ended with {section.exit}." if section.exit else ""
        message = f"A test binary announced {outcome.announced} and {outcome.problem}.{ended}"
        yield Finding(ProofCode.INCOMPLETE_TEST_OUTPUT, "error", message)


def _compiler_errors(text: str, root: Path) -> Iterator[Finding]:
    errors = [
        (code, title, body, _PLACE.findall(body)) for code, title, body in _ERROR.findall(text)
    ]
    errors += [(code, title, "", [place]) for *place, code, title in _SHORT.findall(text)]
    for code, title, body, places in errors:
        if not (code or places or title.startswith("linking with")):
            continue
        if places and places[0][0].endswith("Cargo.toml"):
            continue
        label = next(iter(_LABEL.findall(body)), None)
        spans = [SourceSpan(name, int(row), int(col), True, label) for name, row, col in places]
        hints = [CompilerReport(hint, "help") for hint in _HELP.findall(body)[:1]]
        report = CompilerReport(title, "error", ErrorCode(code) if code else None, spans, hints)
        if found := finding_of(report, root, None):
            yield found


def _other_failure(text: str, root: Path) -> Iterator[Finding]:
    if re.search(r"^error\b", text, re.M):
        found = explain(text, root, root)
        # The refused request was not the caller's request to us.
        refused = found.code == Fault.INVALID_ARGUMENT
        failed = Finding(Code.CARGO_FAILED, "error", found.message)
        yield failed.advising(REFUSAL_ADVICE) if refused else found
