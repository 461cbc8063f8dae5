"""Running every check, so that one fault never hides another, and showing the outcome."""

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from workbench.core.cancel import Cancelled, CancelToken
from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.rendering import Line, Role, Span
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.install.doctor import (
    CHECK_TIMEOUT_SECONDS,
    connections,
    hooks,
    programs,
    state,
    suites,
)
from workbench.service.workbench import Workbench, internal_error

Status = Literal["ok", "warning", "error"]
Examiner = Callable[[Context], Iterable[str | Diagnostic]]
"""Yields facts and faults."""

_EXAMINERS: dict[str, Examiner] = {
    "workbench": programs.installation,
    "ast-grep": programs.ast_grep,
    "rg": programs.ripgrep,
    "git": programs.git,
    "cargo": programs.cargo,
    "project": state.project,
    "config": state.config,
    "hooks": hooks.hooks,
    "tests": suites.runners,
    "index": state.index,
    "journal": state.journal,
    "daemon": state.daemon,
    **connections.EXAMINERS,
}
_ROLES: dict[Status, Role] = {"ok": "good", "warning": "warning", "error": "error"}


class Check(Record):
    name: str
    status: Status
    facts: list[str]


class DoctorReport(Record):
    checks: list[Check]


def examine(workbench: Workbench) -> Response[DoctorReport]:
    checks: list[Check] = []
    faults: list[Diagnostic] = []
    for name in _EXAMINERS:
        findings = list(_guarded(name, workbench))
        own = [each for each in findings if isinstance(each, Diagnostic)]
        facts = [each for each in findings if isinstance(each, str)]
        checks.append(Check(name, _status(own), facts))
        faults += [fault for fault in own if fault not in faults]
    problems = sum(fault.severity != "info" for fault in faults)
    summary = count(problems, "problem") if problems else "No problems"
    return Response(DoctorReport(checks), summary, faults)


def _status(faults: list[Diagnostic]) -> Status:
    severities = {fault.severity for fault in faults}
    return "error" if "error" in severities else "warning" if "warning" in severities else "ok"


def _guarded(name: str, workbench: Workbench) -> Iterator[str | Diagnostic]:
    # Not through `perform`, which would stop at a broken config.
    context = Context(
        roots=workbench.roots,
        config=workbench.config(),
        resources=workbench.resources,
        cancel=CancelToken(),
        progress=lambda progress: None,
    )
    deadline = threading.Timer(CHECK_TIMEOUT_SECONDS, context.cancel.cancel)
    deadline.start()
    try:
        yield from _EXAMINERS[name](context)
    except Cancelled:
        message = f"The {name} check took over {CHECK_TIMEOUT_SECONDS} s. Run this in one project."
        yield Diagnostic("TIMEOUT", "warning", message)
    except ToolError as error:
        yield error.diagnostic
    except Exception as error:  # noqa: BLE001
        yield internal_error(error).diagnostic
    finally:
        deadline.cancel()


def render(report: DoctorReport) -> Iterator[Line]:
    for check in report.checks:
        first, *rest = check.facts or ["see below"]
        yield [Span(f"{check.status:8}", _ROLES[check.status]), f"{check.name:11}", first]
        yield from (" " * 19 + fact for fact in rest)
