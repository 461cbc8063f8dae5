"""The checks at a stop that are no hook commands. Each work tree is judged by itself."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from workbench.checking import wording
from workbench.checking.testing import GateVerdict, consult_gate
from workbench.core import trust
from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.tool import Context
from workbench.core.worktrees import sibling_holding
from workbench.files.file_state import UNKNOWN
from workbench.journal import turn_files
from workbench.journal.records import AuditFinding, Turn
from workbench.languages.table import language_of
from workbench.turns.stopping.unjudged import of_last_prompt, versions_over
from workbench.turns.tracking.agent_turn import AgentTurn

_NEVER_BLOCKS = "UNTESTED_CHANGE"
_AUDIT_HEADING = (
    "The audit found changes that make the checks prove less. "
    "Undo each one, or tell the user why it is right. You are asked only once."
)


def judge_by_gate(
    turn: AgentTurn, changed: list[Path], rewritten: list[Path], since: float, earlier: list[Turn]
) -> GateVerdict:
    """Ask the gate about the `earlier` turns, which began at `since` and end with this one."""
    before = {}
    with suppress(ToolError):
        before = {path: file.before for path, file in versions_over(turn, earlier).items()}
    verdict = GateVerdict([], [], [])
    for context, files in _by_checkout(turn, changed):
        try:
            own = consult_gate(context, files, rewritten, since, before)
        except ToolError as error:
            own = GateVerdict([error.diagnostic], [], files)
        verdict.diagnostics.extend(own.diagnostics)
        verdict.failed.extend(own.failed)
        verdict.unchecked.extend(own.unchecked)
    return verdict


def _by_checkout(turn: AgentTurn, paths: Iterable[Path]) -> Iterator[tuple[Context, list[Path]]]:
    roots = turn.context.roots
    siblings = {root for root in roots.own if sibling_holding(roots.project, root)}
    groups: dict[Path | None, list[Path]] = {}
    for path in paths:
        root = turn.root_of(path)
        groups.setdefault(root if root in siblings else None, []).append(path)
    for tree, files in groups.items():
        own = (tree,) if tree else tuple(root for root in roots.own if root not in siblings)
        yield replace(turn.context, roots=replace(roots, own=own, cwd=tree or roots.cwd)), files


class AuditVerdict(NamedTuple):
    findings: list[AuditFinding]
    warnings: list[Diagnostic]
    """The findings, for the user."""
    gaps: list[Diagnostic]
    """What could not be audited."""
    follow_up: str | None


def audit(turn: AgentTurn, earlier: list[Turn]) -> AuditVerdict:
    """Audit all that the `earlier` turns have changed. This turn is the last of them."""
    setting = turn.context.config.hooks.audit
    if setting == "off" or not earlier:
        return AuditVerdict([], [], [], None)
    files, unread = _auditable(turn, earlier)
    commands = [call.summary for each in earlier for call in each.calls]
    with suppress(ToolError):
        # Between two prompts it is the person who grants trust.
        granted = trust.recorded_at(turn.context.roots.project) or 0
        if granted > of_last_prompt(earlier)[0].started:
            commands.append("workbench trust")
    if not (files or unread or any("trust" in command for command in commands)):
        return AuditVerdict([], [], [], None)
    from workbench.audit.turn import audit_turn

    before_retry, _ = _auditable(turn, earlier[:-1])
    findings: list[AuditFinding] = []
    unkept = "It was not audited: the journal lacks what it held before or after the turn."
    remarks = [Diagnostic("AUDIT_INCOMPLETE", "warning", unkept, str(path)) for path in unread]
    checkouts = list(_by_checkout(turn, files)) or [(turn.context, [])]
    for number, (context, paths) in enumerate(checkouts):
        response = audit_turn(
            context,
            {path: files[path] for path in paths},
            since=earlier[0].started,
            commands=[] if number else commands,
            failures=list(_failures_of(earlier)),
            at_last_stop={path: after for path, (_, after) in before_retry.items() if after},
        )
        findings += response.data or []
        remarks += response.diagnostics
    told = [Diagnostic(f.code, "warning", f.message, f.path, f.line) for f in findings]
    blocking = [each for each in told if each.code != _NEVER_BLOCKS]
    follow_up = None
    if setting == "block" and _is_worth_a_retry(findings, earlier):
        follow_up = wording.report(_AUDIT_HEADING, [], blocking, turn.context.roots.cwd)
    return AuditVerdict(findings, told, list(dict.fromkeys(remarks)), follow_up)


def _is_worth_a_retry(findings: list[AuditFinding], earlier: list[Turn]) -> bool:
    """The audit sends an agent back once for a prompt, and never twice for one finding."""
    if any(f.code != _NEVER_BLOCKS for each in of_last_prompt(earlier) for f in each.findings):
        return False
    told = {(f.code, f.path, f.name) for each in earlier for f in each.findings}
    return any(f.code != _NEVER_BLOCKS and (f.code, f.path, f.name) not in told for f in findings)


def _auditable(
    turn: AgentTurn, earlier: list[Turn]
) -> tuple[dict[Path, tuple[bytes | None, bytes | None]], list[Path]]:
    """Each changed file before and after, with None for no file; and the sources not kept."""
    texts, too_large = {}, []
    versions = versions_over(turn, earlier)
    with turn.journal.reading() as connection:
        for path, file in versions.items():
            if not file.is_changed or file.after.is_symlink:
                continue
            _, before, after, not_kept = turn_files.whole(connection, file)
            if all(side.is_absent or side.content is not None for side in (before, after)):
                texts[path] = (before.content, after.content)
            elif (not_kept == "too large" or before.digest != UNKNOWN.digest) and language_of(
                str(path)
            ):
                too_large.append(path)
    return texts, too_large


def _failures_of(earlier: list[Turn]) -> Iterator[str]:
    for each in earlier:
        yield from (run.output for run in each.runs if run.status != "passed")
        yield from (call.output for call in each.calls if call.output)
        yield from (note.message for note in each.diagnostics if note.severity == "error")
