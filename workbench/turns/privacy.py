"""What the journal may keep of a turn's words, by `journal.keep_prompts`."""

import os
import re
import sqlite3
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from workbench.checking.wording import shorten
from workbench.core.diagnostics import Diagnostic
from workbench.core.masking import masked
from workbench.core.tool import Context
from workbench.journal import turns
from workbench.journal.records import CheckReport, HookRun, TurnStatus

MAX_KEPT_CHARACTERS = 32_000

_PROGRAM = re.compile(r"[\w./-]+(?=\s|$)")
_SHELL_TOOL = re.compile("bash|shell|command", re.IGNORECASE)


def kept_words(context: Context, text: str | None) -> str | None:
    """A prompt, or an agent's message."""
    return shorten(masked(text), MAX_KEPT_CHARACTERS) if text and _keeps_all(context) else None


def kept_arguments(context: Context, tool: str, summary: str) -> str:
    """A command, a URL or a query may quote the prompt. Only a program's or a file's name stays."""
    if _keeps_all(context):
        return summary
    if _SHELL_TOOL.search(tool):
        program = _PROGRAM.match(summary)
        return program[0] if program else ""
    paths = (os.path.join(context.roots.project, name) for name in summary.split(", "))
    return summary if all(map(os.path.lexists, paths)) else ""


def kept_output(context: Context, output: str) -> str:
    """The output that may be stored. The failed tests' names always stay, for the audit."""
    if _keeps_all(context) or not output:
        return output
    from workbench.audit.failures import failed_names

    return "\n".join(f"FAILED {name}" for name in failed_names(output))


def add_runs(
    connection: sqlite3.Connection, context: Context, turn: int, runs: Iterable[HookRun]
) -> None:
    kept = (replace(run, output=kept_output(context, run.output)) for run in runs)
    turns.add_runs(connection, turn, kept)


def finish_turn(
    connection: sqlite3.Connection,
    context: Context,
    turn: int,
    status: TurnStatus,
    report: CheckReport,
    summary: str,
    diagnostics: Sequence[Diagnostic],
    follow_up: str | None = None,
) -> None:
    """End a turn with its report. Lines below a message's first quote a runner."""
    notices = report.notices
    if not _keeps_all(context):
        notices = [replace(each, message=each.message.partition("\n")[0]) for each in notices]
        diagnostics = [
            Diagnostic(d.code, d.severity, _own_words(d), d.path, d.line) for d in diagnostics
        ]
        # Our first line identifies a follow-up when a host hands it back.
        follow_up = follow_up and follow_up.partition("\n")[0]
    turns.describe(connection, turn, verdict=report.verdict, tests=report.tests)
    turns.describe(connection, turn, findings=report.findings, notices=notices)
    turns.finish(connection, turn, status, summary, diagnostics, follow_up)


def _own_words(diagnostic: Diagnostic) -> str:
    """One about a test quotes its message."""
    if diagnostic.code == "TESTS_FAILED" and (test := getattr(diagnostic, "test", None)):
        return f"{test} failed"
    return diagnostic.message.partition("\n")[0]


def _keeps_all(context: Context) -> bool:
    return context.config.journal.keep_prompts
