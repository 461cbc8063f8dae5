"""Hook runs and test runs in words: for a model, within a host's limits, and for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from workbench.core.diagnostics import Diagnostic, Severity
from workbench.core.rendering import Line, Role, Span, diagnostic_line, print_lines, relative
from workbench.core.text import count, printable
from workbench.journal.records import ChangeEvidence, HookRun, NotKept, ProjectSummary

# Claude Code takes 10,000 characters, and Codex about 2,500 tokens.
MAX_REPORT_CHARACTERS = 8000
MAX_RUNS_TOLD = 10
MAX_COMMAND_CHARACTERS = 300

NOT_KEPT_BECAUSE: dict[NotKept, str] = {
    "too large": "it was too large to keep",
    "ignored": "an ignore rule covers it",
    "unknown": "what it held before the turn was never seen",
    "expired": "the journal dropped it to make room for newer turns",
}
_PATCH_ROLES: dict[str, Role] = {"+": "good", "-": "error", "@": "dim"}


def outcome(run: HookRun) -> str:
    if run.status == "failed":
        return "could not start" if run.exit_code is None else f"failed (exit {run.exit_code})"
    return "passed" if run.status == "passed" else "timed out"


def failures(runs: Iterable[HookRun], severity: Severity) -> list[Diagnostic]:
    return [
        Diagnostic(
            "HOOK_TIMEOUT" if run.status == "timeout" else "HOOK_FAILED",
            severity,
            f"{run.hook} {outcome(run)}: {shorten(run.command, MAX_COMMAND_CHARACTERS)}",
        )
        for run in runs
        if run.status != "passed"
    ]


def summarise(runs: Sequence[HookRun], files: int) -> str:
    if not runs:
        return f"No hook ran for {count(files, 'file')}" if files else "No file changed"
    failed = sum(run.status != "passed" for run in runs)
    ran = count(len(runs), "hook run")
    return f"{f'{failed} of {ran} failed' if failed else f'{ran} passed'} on {count(files, 'file')}"


def shorten(text: str, limit: int) -> str:
    """Keep the start and the end, where the cause and the verdict stand."""
    if len(text) <= limit:
        return text
    half = max(1, limit // 2 - 20)
    return f"{text[:half]} [... {len(text) - 2 * half:,} characters left out ...] {text[-half:]}"


def joined(reports: Iterable[str | None]) -> str | None:
    """Several reports within one host's limit. Each has its share."""
    limit = MAX_REPORT_CHARACTERS
    parts = [report for report in reports if report]
    if sum(len(part) + 2 for part in parts) > limit:
        parts = [shorten(part, max(200, limit // len(parts) - 2)) for part in parts]
    return shorten("\n\n".join(parts), limit) or None


def report(
    heading: str, runs: Sequence[HookRun], diagnostics: Iterable[Diagnostic], cwd: Path
) -> str:
    """Each run gets its share of the room, so that one long output cannot hide the others."""
    notes = "\n".join(print_lines(map(diagnostic_line, diagnostics), cwd))
    told = runs[:MAX_RUNS_TOLD]
    parts = [heading, shorten(notes, MAX_REPORT_CHARACTERS // (2 if runs else 1) - 500)]
    titles = [
        f"$ {shorten(run.command, MAX_COMMAND_CHARACTERS)}\n"
        f"{outcome(run)} in {relative(run.cwd, cwd)}, from {relative(run.config, cwd)}\n"
        for run in told
    ]
    room = MAX_REPORT_CHARACTERS - sum(map(len, parts + titles)) - 100
    outputs = [run.output.replace("\r\n", "\n").strip("\n") or "(no output)" for run in told]
    for left, number in enumerate(sorted(range(len(told)), key=lambda n: len(outputs[n]))):
        outputs[number] = shorten(outputs[number], max(100, room // (len(told) - left)))
        room -= len(outputs[number])
    parts += (title + output for title, output in zip(titles, outputs, strict=True))
    if len(runs) > len(told):
        parts.append(f"And {count(len(runs) - len(told), 'more run')}, not shown.")
    return shorten(printable("\n\n".join(filter(None, parts))), MAX_REPORT_CHARACTERS)


def run_lines(runs: Iterable[HookRun]) -> Iterator[Line]:
    for run in runs:
        verdict = Span(outcome(run), "good" if run.status == "passed" else "error")
        yield [run.hook, " ", verdict, ": ", Span(run.command, "name")]
        folder, config = Span(run.cwd, "path"), Span(run.config, "path")
        yield ["  in ", folder, ", from ", config, f", {run.duration_ms:,} ms"]
        if run.output.strip():
            yield run.output.rstrip()


def test_commands(tests: ChangeEvidence) -> list[str]:
    return list(dict.fromkeys(project.command for project in tests.projects))


def test_outcome(project: ProjectSummary) -> str:
    """Its counts and its verdict, as in "2 passed, 1 skipped, proven"."""
    counts = {"passed": project.passed, "failed": project.failed, "skipped": project.skipped}
    told = "".join(f"{number:,} {word}, " for word, number in counts.items() if number)
    return f"{told}{project.verdict}"


def test_lines(tests: ChangeEvidence | None) -> Iterator[list[str | Span]]:
    for each in tests.projects if tests else ():
        yield [
            "tests: ",
            Span(shorten(each.command, MAX_COMMAND_CHARACTERS), "name"),
            f": {test_outcome(each)}",
        ]
    if tests and tests.fail_without_change:
        yield [
            f"Without the change, {count(tests.fail_without_change, 'test fails', 'tests fail')}."
        ]
    for sentence in tests.cannot_tell if tests else ():
        yield [sentence]


def patch_lines(patch: str | None) -> Iterator[Line]:
    for line in patch.split("\n") if patch else ():
        role = _PATCH_ROLES.get(line[:1])
        yield [Span(line, role)] if role else line
