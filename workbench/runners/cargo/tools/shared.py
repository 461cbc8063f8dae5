"""What the tools' declarations share."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from workbench.core.rendering import Line, Role, Span
from workbench.core.response import Response
from workbench.core.tool import Context, P, Tool
from workbench.runners.cargo.results import BuildReport, Counts, TestReport
from workbench.runners.cargo.workspace.discovery import has_workspace
from workbench.runners.cargo.workspace.programs import cargo_missing

R = TypeVar("R")

_ROLES: dict[str, Role] = {"passed": "good", "failed": "error", "skipped": "dim"}


def cargo_tool(
    name: str,
    description: str,
    params: type[P],
    result: type[R],
    run: Callable[[Context, P], Response[R]],
    render: Callable[[R], Iterable[Line]],
    *,
    builds: bool = False,
    needs_cargo: bool = True,
) -> Tool[P, R]:
    return Tool(
        name=name,
        description=description,
        params=params,
        result=result,
        run=run,
        render=render,
        lane="build" if builds else "search",
        read_only=not builds,
        unavailable=cargo_missing if needs_cargo else None,
        applies=has_workspace,
    )


def render_steps(report: BuildReport) -> Iterator[Line]:
    for step in report.steps:
        status = Span(f"{step.status:<8}", _ROLES[step.status])
        yield [status, Span(f"{step.name:<9}", "name"), step.summary]


def render_members(report: TestReport) -> Iterator[Line]:
    for member in report.members if report.ran_targets else ():
        if member.selected:
            columns = {"unit": member.unit, "integration": member.integration, "doc": member.doc}
            cells = [f"{name} {text}" for name, each in columns.items() if (text := _cell(each))]
            yield [Span(member.name, "name"), ": ", "; ".join(cells) or "no test ran"]


def _cell(counts: Counts | None) -> str:
    if counts is None:
        return ""
    numbers = (counts.passed, counts.failed, counts.ignored, counts.not_run)
    words = ("passed", "failed", "ignored", "not run")
    return ", ".join(f"{n:,} {word}" for n, word in zip(numbers, words, strict=True) if n)
