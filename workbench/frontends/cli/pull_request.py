"""A check's report for a pull request: as a Markdown summary, and as GitHub's annotations."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.checking.wording import failures, outcome, shorten, test_outcome
from workbench.core.diagnostics import Diagnostic
from workbench.core.masking import masked
from workbench.core.text import count, printable
from workbench.journal.records import NOTICE_CODES, CheckReport, ProjectSummary

MAX_OPEN_ITEMS = 5
MAX_SECTION_CHARACTERS = 8000
"""Seven sections of this size stay under 60,000, and so fit in a comment."""
MAX_TEXT_CHARACTERS = 1000

_HEADINGS = {
    "failed": "❌ Failed: a hook or a test failed, or a changed test did not run",
    "findings": "⚠️ Findings: the checks pass, and something needs a look",
    "unchecked": "❔ Unchecked: code changed, and no test could be run on it",
    "unobserved": "☑️ Unobserved: the command passed, and nothing reported which tests ran",
    "proven": "✅ Proven",
}
_ABSOLUTE = re.compile(r"(?:file://|(?<![\w/.]))(/[\w.@+-]+)(?:/[^\s/:'\"()<>]+)+")
_UPWARDS = re.compile(r"(?<![\w/.])(?:(?:\.\./)+|~/)[^\s:'\"()<>]*")


class Publication:
    """Whatever is not ours is shown as code, in which nothing is a link, a mention or markup."""

    def __init__(self, report: CheckReport, notes: Sequence[Diagnostic], top: Path) -> None:
        """`top` is that of the repository."""
        self._report, self._top = report, top
        told = {each.warning for each in (*report.findings, *report.notices)}
        told.update(failures(report.runs, "error"))
        self._errors = [each for each in notes if each.severity == "error" and each not in told]
        self._remarks = [each for each in notes if each.severity == "warning" and each not in told]

    def markdown(self) -> str:
        report, tests = self._report, self._report.tests
        failed = [run for run in report.runs if run.status != "passed"]
        hooks = [
            f"{self._code(run.command)} {outcome(run)}: {self._code(run.output)}" for run in failed
        ]
        findings = [
            self._item(each.warning)
            for each in sorted(report.findings, key=lambda f: bool(f.accepted))
        ]
        notices = [
            each.warning
            for each in report.notices
            if each.code != "UNTESTED_CHANGE" or each.path not in tests.unrun_lines
        ]
        unrun = [
            self._code(f"{path}:{first}" + (f"-{last}" if last > first else ""))
            for path, ranges in tests.unrun_lines.items()
            for first, last in ranges
        ]
        hooks_passed = (
            f", and {count(len(report.runs) - len(failed), 'hook run')} passed"
            if report.runs
            else ""
        )
        parts = [
            f"## {_HEADINGS[report.verdict]}",
            f"{count(len(report.files), 'file')} changed{hooks_passed}.",
            _section("Tests", list(map(self._project, tests.projects))),
            _section("Failures", [*hooks, *map(self._item, self._errors)]),
            _section("Findings", findings),
            _section(
                "Tests that fail without the change",
                list(map(self._code, tests.failing_without_change)),
            ),
            _section("Changed lines that never ran", unrun),
            _section("Notices", list(map(self._item, [*notices, *self._remarks]))),
            _section("What could not be told", list(map(self._code, tests.cannot_tell))),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def annotations(self) -> Iterator[str]:
        """The gravest first, since GitHub shows only ten of each level."""
        report = self._report
        for run in (each for each in report.runs if each.is_blamed):
            yield from (self._annotation("error", e, run.output) for e in failures([run], "error"))
        yield from (self._annotation("error", error) for error in self._errors)
        yield from (self._annotation("error", f.warning) for f in report.findings if not f.accepted)
        notices = sorted(report.notices, key=lambda each: NOTICE_CODES.index(each.code))
        for note in (*(each.warning for each in notices), *self._remarks):
            yield self._annotation("warning", note)
        yield from (self._annotation("notice", f.warning) for f in report.findings if f.accepted)

    def _annotation(self, level: str, note: Diagnostic, output: str = "") -> str:
        file = self._file_of(note)
        fields = {"file": file, "line": file and note.line, "title": note.code}
        words = (f"{key}={_escaped(str(value), ':,')}" for key, value in fields.items() if value)
        message = self._public(f"{note.message}\n{output}".strip())
        return f"::{level} {','.join(words)}::{_escaped(message)}"

    def _file_of(self, note: Diagnostic) -> str | None:
        is_file = (
            note.path and self._top in Path(note.path).parents and not os.path.isdir(note.path)
        )
        return os.path.relpath(note.path or "", self._top) if is_file else None

    def _project(self, project: ProjectSummary) -> str:
        return f"{self._code(project.command)}: {test_outcome(project)}"

    def _item(self, note: Diagnostic) -> str:
        file = self._file_of(note)
        place = f" in {self._code(f'{file}:{note.line}' if note.line else file)}" if file else ""
        first_line = note.message.partition("\n")[0].rstrip()
        return f"**{note.code}**{place}: {self._code(first_line)}"

    def _code(self, text: str) -> str:
        text = " ".join(self._public(text).split()) or " "
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"

    def _public(self, text: str) -> str:
        """Without secrets, and without any path that leads out of the repository."""
        text = re.sub(
            rf"(file://)?{re.escape(str(self._top))}(/|(?![\w.-]))",
            lambda m: "" if m[2] else ".",
            text,
        )
        # A route such as /api/users is no path of this machine.
        text = _ABSOLUTE.sub(lambda found: "…" if os.path.isdir(found[1]) else found[0], text)
        return shorten(
            printable(masked(_UPWARDS.sub("…", text.replace("\r\n", "\n")))), MAX_TEXT_CHARACTERS
        )


def _section(title: str, items: Sequence[str]) -> str:
    lines: list[str] = []
    room = MAX_SECTION_CHARACTERS
    for item in items:
        if (room := room - len(item) - 3) < 0:
            lines.append(f"- And {len(items) - len(lines):,} more.")
            break
        lines.append(f"- {item}")
    shown, folded = "\n".join(lines[:MAX_OPEN_ITEMS]), "\n".join(lines[MAX_OPEN_ITEMS:])
    if folded:
        more = f"{len(items) - MAX_OPEN_ITEMS:,} more"
        shown += f"\n\n<details><summary>{more}</summary>\n\n{folded}\n\n</details>"
    return shown and f"### {title}\n\n{shown}"


def _escaped(text: str, more: str = "") -> str:
    signs = f"%\r\n{more}"
    return "".join(f"%{ord(each):02X}" if each in signs else each for each in text)
