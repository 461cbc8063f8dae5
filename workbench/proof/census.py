"""Tests that did not run, as a few diagnostics however large the workspace."""

import os
import re
from collections import Counter
from collections.abc import Container, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec.structs import replace

from workbench.core.text import count
from workbench.core.tool import Context
from workbench.runners.cargo.findings import GRAVITY, Code, Finding, some
from workbench.runners.cargo.results import NotRun

MOST_GROUPS = 15
_ACKNOWLEDGED = "acknowledged in the config"
_FEATURE_STATE = re.compile(r"`([^`]+)` is (on|off)")


def is_acknowledged(context: Context, root: Path, path: str, *names: str) -> bool:
    """An entry is a glob for a file or a folder, a package, or a test's name."""
    files = {os.path.relpath(path, base) for base in (root, context.roots.project)}
    return any(
        fnmatchcase(word, pattern)
        for entry in context.config.cargo.acknowledged_gaps
        for pattern in (entry, f"{entry.rstrip('/')}/*")
        for word in (*files, *names)
    )


def acknowledge(gaps: list[NotRun], context: Context, root: Path) -> list[NotRun]:
    if not context.config.cargo.acknowledged_gaps:
        return gaps
    return [
        replace(gap, severity="info", detail=f"{_ACKNOWLEDGED}; {gap.detail}")
        if gap.severity != "info"
        and is_acknowledged(
            context, root, gap.path, gap.package, gap.name, gap.name.split("::")[-1]
        )
        else gap
        for gap in gaps
    ]


def blocking(gaps: list[NotRun], changed: Container[str]) -> list[NotRun]:
    """A gap in a file that is being changed is a blocker."""
    return [
        replace(gap, severity="error") if gap.severity == "warning" and gap.path in changed else gap
        for gap in gaps
    ]


def gap_findings(gaps: list[NotRun], root: Path) -> Iterator[Finding]:
    """One for each package and cause. What is only info is grouped across packages."""
    groups: dict[tuple[str, ...], list[NotRun]] = {}
    for gap in sorted(gaps, key=lambda gap: GRAVITY[gap.severity]):
        if gap.severity == "info":
            excuse = (
                gap.reason if gap.reason in ("ignored", "platform") else gap.detail.split(";")[0]
            )
            groups.setdefault((excuse,), []).append(gap)
        else:
            cause = "features" if gap.reason == "feature" else gap.detail
            groups.setdefault((gap.severity, gap.package, cause), []).append(gap)
    for severity in GRAVITY:
        alike = [group for group in groups.values() if group[0].severity == severity]
        alike.sort(key=len, reverse=True)
        for group in alike[:MOST_GROUPS]:
            yield _finding(group, root)
        if rest := [gap for group in alike[MOST_GROUPS:] for gap in group]:
            yield _finding(rest, root)


def _cause(group: list[NotRun]) -> str:
    causes = list(dict.fromkeys(gap.detail for gap in group))
    if causes[1:] and all(gap.reason == "feature" and gap.severity != "info" for gap in group):
        states = Counter(state for gap in group for state in _FEATURE_STATE.findall(gap.detail))
        parts = (
            f"features {side}: {some(names, 12)}"
            for side in ("off", "on")
            if (
                names := [f"`{name}`" for (name, state), _ in states.most_common() if state == side]
            )
        )
        return "; ".join(parts)
    more = f"; {count(len(causes) - 2, 'more cause')}" if causes[2:] else ""
    return "; ".join(causes[:2]) + more


def _finding(group: list[NotRun], root: Path) -> Finding:
    first = group[0]
    packages = list(dict.fromkeys(gap.package for gap in group))
    files = list(dict.fromkeys(gap.path for gap in group))
    where = some((os.path.relpath(path, root) for path in files), 3)
    message = (
        f"{count(len(group), 'test')} of {some(packages, 3)} did not run ({_cause(group)}): "
        f"{some((gap.name for gap in group), 3)} in {where}."
    )
    if first.severity == "error":
        message += (
            " That file is among the current changes. Make the tests run (runs with other features"
            " add up), or ask the user to list it under cargo.acknowledged_gaps."
        )
    return Finding(
        Code.TESTS_NOT_RUN,
        first.severity,
        message,
        first.path,
        first.line,
        package=first.package if len(packages) == 1 else None,
        test=first.name,
        files=tuple(files[:50]),
    )
