"""What the viewer shows of a hook run, a tool call and a config that is to be trusted."""

from collections.abc import Callable, Iterator

from rich.text import Text

from workbench.screens.labels import Piece, clock, duration, explained, label, paragraphs
from workbench.service.problems import short_command
from workbench.service.reviewing import HookRun, LoggedCall, TrustReview

RUN_STATUS: dict[str, Piece] = {
    "passed": ("passed", "good"),
    "failed": ("✗ failed", "error"),
    "timeout": ("! timed out", "error"),
}

_PATCH_STYLES = {"+": "good", "-": "error", "@": "info", "\\": "muted", "[": "muted"}
_STATES: dict[str, Piece] = {
    "trusted": ("trusted", "good"),
    "untrusted": ("! not trusted", "warning"),
    "changed": ("! changed since it was trusted", "warning"),
    "removed": ("! removed since it was trusted", "warning"),
}


def run_page(run: HookRun, shorten: Callable[[str], str]) -> list[Text]:
    code = f" with exit code {run.exit_code}" if run.exit_code else ""
    facts = f"{code} after {duration(run.duration_ms)}, in {shorten(run.cwd)}/"
    return [
        label(("$ ", "muted"), (short_command(run), "name")),
        label(RUN_STATUS[run.status], (f"{facts}, from {shorten(run.config)}", "muted")),
        label(),
        *(paragraphs(run.output) if run.output.strip() else paragraphs("No output.", "muted")),
    ]


def call_page(call: LoggedCall) -> list[Text]:
    outcome = ("ok", "good") if call.ok else ("✗ not ok", "error")
    facts = f" at {clock(call.started)}, in {duration(call.duration_ms)}"
    session = f", session {call.session}" if call.session else ""
    output = [label(), *paragraphs(call.output)] if call.output else []
    return [label(outcome, (facts + session, "muted")), label(), *paragraphs(call.summary), *output]


def patch_lines(patch: str) -> list[Text]:
    lines = patch.replace("\r\n", "\n").removesuffix("\n").split("\n")
    return [label((line, _PATCH_STYLES.get(line[:1], ""))) for line in lines]


def review_lines(review: TrustReview, shorten: Callable[[str], str]) -> Iterator[Text]:
    if not review.files:
        yield label("This project has no config. `workbench setup` writes one.")
    if review.needs_trust:
        yield label("Once trusted, these commands run as you whenever an agent edits or stops.")
    for file in review.files:
        yield label()
        yield label((shorten(file.path), "key"), "  ", _STATES[file.state])
        for fault in file.faults:
            yield from explained(fault)
        for each in file.commands:
            where = " ".join(each.globs) + ("" if each.subtree == "." else f" in {each.subtree}")
            yield label((f"  {each.hook} {where}  ", "muted"), (each.command, "name"))
        if file.patch:
            yield from (label(), *patch_lines(file.patch))
        elif file.text and not file.commands:
            yield from paragraphs(file.text.rstrip())
    for test in (each for each in review.tests if each.task_runner):
        yield label()
        where = f" in {shorten(test.folder)}  "
        yield label((test.command, "name"), (where, "muted"), _STATES[test.state])
        yield from paragraphs(test.definition)
