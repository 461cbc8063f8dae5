"""What the viewer shows of a hook run, a changed file and a tool call."""

import re
from collections.abc import Callable

from rich.text import Text

from workbench.screens.labels import Piece, clock, duration, label, paragraphs
from workbench.service.reviewing import HookRun, LoggedCall, TurnFile

SHOWN_AS_RUNS = ("HOOK_FAILED", "HOOK_TIMEOUT")
RUN_STATUS: dict[str, Piece] = {
    "passed": ("✓ passed", "good"),
    "failed": ("✗ failed", "error"),
    "timeout": ("! timed out", "error"),
}

_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)")
_PATCH_STYLES = {"+": "added", "-": "removed", "@": "info", "\\": "muted", "[": "muted"}


def short_command(run: HookRun) -> str:
    """The files are passed as absolute paths, which would crowd out the rest."""
    return run.command.replace(f"{run.cwd}/", "")[:1000]


def run_page(run: HookRun, shorten: Callable[[str], str]) -> list[Text]:
    code = f" with exit code {run.exit_code}" if run.exit_code else ""
    facts = f"{code} after {duration(run.duration_ms)}, in {shorten(run.cwd)}/"
    return [
        label(("$ ", "muted"), (short_command(run), "name")),
        label(RUN_STATUS[run.status], (f"{facts}, from {shorten(run.config)}", "muted")),
        label(),
        *(paragraphs(run.output) if run.output.strip() else paragraphs("No output.", "muted")),
    ]


def patch_page(file: TurnFile) -> list[Text]:
    if not file.patch:
        why = "Its earlier text is not known." if file.patch is None else "Its text is the same."
        return paragraphs(f"The journal has no patch of this {file.change} file. {why}", "muted")
    return patch_lines(file.patch)


def patch_lines(patch: str) -> list[Text]:
    lines = patch.replace("\r\n", "\n").removesuffix("\n").split("\n")
    return [label((line, _PATCH_STYLES.get(line[:1], ""))) for line in lines]


def first_changed_line(patch: str) -> int:
    hunk = _HUNK.match(patch)
    lines = patch.split("\n")[1:]
    context = next((n for n, line in enumerate(lines) if line[:1] in ("+", "-")), 0)
    return max(1, int(hunk[1]) + context) if hunk else 1


def call_page(call: LoggedCall) -> list[Text]:
    outcome = ("✓ ok", "good") if call.ok else ("✗ not ok", "error")
    facts = f" at {clock(call.started)}, in {duration(call.duration_ms)}"
    session = f", session {call.session}" if call.session else ""
    return [label(outcome, (facts + session, "muted")), label(), *paragraphs(call.summary)]
