"""cargo's JSON messages, and rustc's diagnostics as findings placed in the project."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from workbench.proof.findings import Finding, ProofCode
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.output.frames import project_path
from workbench.runners.cargo.workspace.metadata import Target

MAX_MESSAGE_CHARACTERS = 1200
_TALLY = re.compile(r"aborting due to|\d+ warnings? emitted")


class SourceSpan(msgspec.Struct):
    file_name: str
    line_start: int
    column_start: int
    is_primary: bool = False
    label: str | None = None
    suggested_replacement: str | None = None
    expansion: "Expansion | None" = None


class Expansion(msgspec.Struct):
    span: SourceSpan


class ErrorCode(msgspec.Struct):
    code: str


class CompilerReport(msgspec.Struct):
    message: str
    level: str
    code: ErrorCode | None = None
    spans: list[SourceSpan] = []
    children: "list[CompilerReport]" = []


class Profile(msgspec.Struct):
    test: bool = False


class Message(msgspec.Struct):
    """Every kind of line of `--message-format=json`."""

    reason: str
    package_id: str = ""
    manifest_path: str = ""
    target: Target | None = None
    message: CompilerReport | None = None
    profile: Profile = msgspec.field(default_factory=Profile)
    features: list[str] = []
    filenames: list[str] = []
    executable: str | None = None
    fresh: bool = False
    success: bool = False
    cfgs: list[str] = []
    out_dir: str = ""


_MESSAGE = msgspec.json.Decoder(Message)
_BARE_REPORT = msgspec.json.Decoder(CompilerReport)


def decode_message(line: bytes) -> Message | None:
    """Decode a line of cargo's JSON, or of rustc's own `--error-format=json`."""
    if not line.startswith(b"{"):
        return None
    try:
        if b'"$message_type":"diagnostic"' in line[:40]:
            return Message("compiler-message", message=_BARE_REPORT.decode(line))
        return _MESSAGE.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def finding_of(report: CompilerReport, root: Path, package: str | None) -> Finding | None:
    """Make a finding of an error or a warning. None for notes and rustc's closing tallies."""
    is_error = report.level.startswith("error")
    if not (is_error or report.level == "warning") or _TALLY.match(report.message):
        return None
    path, line, column = next(_places(report, root), (None, None, None))
    code = report.code.code if report.code else None
    text = f"[{code}] {report.message}" if code else report.message
    if label := next((span.label for span in report.spans if span.is_primary), None):
        text += f": {label}"
    if not report.spans:
        # A linker's complaint is in the notes.
        text += "".join(f"\n{child.message[-500:]}" for child in report.children[-3:])
    suggestion = next(_suggestions(report), None)
    return Finding(
        ProofCode.COMPILE_FAILED if is_error else Code.COMPILER_WARNING,
        "error" if is_error else "info",
        text[:MAX_MESSAGE_CHARACTERS] + (f"\nhelp: {suggestion}" if suggestion else ""),
        path,
        line,
        column,
        package=package,
        error_code=code,
        suggestion=suggestion,
    )


def _places(report: CompilerReport, root: Path) -> Iterator[tuple[str, int, int]]:
    """The places in the project, going from a span in a macro out to its caller."""
    own = sorted(report.spans, key=lambda span: not span.is_primary)
    for first in (*own, *(span for child in report.children for span in child.spans)):
        span: SourceSpan | None = first
        while span:
            if path := project_path(span.file_name, root):
                yield os.path.normpath(path), span.line_start, span.column_start
            span = span.expansion.span if span.expansion else None


def _suggestions(report: CompilerReport) -> Iterator[str]:
    helps = (c for c in report.children if c.level == "help" and "further info" not in c.message)
    for child in sorted(helps, key=lambda child: not child.spans):
        pieces = [
            text for span in child.spans if (text := (span.suggested_replacement or "").strip())
        ]
        if "to override `-D" not in child.message:
            code = ", ".join(f"`{piece}`" for piece in pieces[:3])
            yield (f"{child.message}: {code}" if code else child.message)[:MAX_MESSAGE_CHARACTERS]
