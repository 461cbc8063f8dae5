"""What the journal may keep of a turn's words, by `journal.keep_prompts`."""

import os
import re
from collections.abc import Iterable

from msgspec.structs import replace

from workbench.checking.wording import shorten
from workbench.core.diagnostics import Diagnostic
from workbench.core.masking import masked
from workbench.core.tool import Context
from workbench.journal.records import CheckReport, HookRun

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


def kept_runs(context: Context, runs: Iterable[HookRun]) -> list[HookRun]:
    return [replace(run, output=kept_output(context, run.output)) for run in runs]


def kept_report(context: Context, report: CheckReport) -> CheckReport:
    """A notice's lines below the first quote a runner."""
    if _keeps_all(context):
        return report
    notices = [replace(each, message=each.message.partition("\n")[0]) for each in report.notices]
    return replace(report, notices=notices)


def kept_follow_up(context: Context, follow_up: str | None) -> str | None:
    """What may be stored of a follow-up: at least our first line, which identifies it."""
    return follow_up if _keeps_all(context) or not follow_up else follow_up.partition("\n")[0]


def kept_diagnostics(context: Context, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """One about a test quotes its message, and lines below the first quote a runner."""
    if _keeps_all(context):
        return list(diagnostics)
    return [
        Diagnostic(each.code, each.severity, _own_words(each), each.path, each.line)
        for each in diagnostics
    ]


def _own_words(diagnostic: Diagnostic) -> str:
    if diagnostic.code == "TESTS_FAILED" and (test := getattr(diagnostic, "test", None)):
        return f"{test} failed"
    return diagnostic.message.partition("\n")[0]


def _keeps_all(context: Context) -> bool:
    return context.config.journal.keep_prompts
