"""The retry budget: when a failure sends the agent back, and when it only tells the user."""

from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from workbench.checking import wording
from workbench.checking.check import Checked
from workbench.core.diagnostics import Diagnostic
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.journal.records import AuditFinding, Turn, TurnStatus
from workbench.turns.stopping.unjudged import of_last_prompt

_AUDIT_HEADING = (
    "The audit found changes that make the checks prove less. "
    "Undo each one, or tell the user why it is right. You are asked only once."
)


class Decision(NamedTuple):
    follow_up: str | None
    retries: int
    pending: dict[Path, str | None]
    """What the next stop checks again. A file that has this digest then does not block."""
    diagnostics: list[Diagnostic]


def decide(
    context: Context, retries: int, checked: Checked, digests: Mapping[Path, str], waived: Set[Path]
) -> Decision:
    """Decide on a retry. `waived` files used up an earlier budget and have not changed since."""
    budget, gate = context.config.hooks.retry_budget, checked.tests
    failed = checked.blamed
    failing = {*gate.failed, *(Path(file) for run in failed for file in run.files)}
    pending: dict[Path, str | None] = dict.fromkeys(gate.unchecked)
    if not failing:
        return Decision(None, 0, pending, [])
    may_be_wanted = not failed and failing <= set(gate.only_new_tests)
    if failing <= waived or retries >= (min(budget, 1) if may_be_wanted else budget):
        # The agent stops here, so whatever comes next is a new prompt with a whole budget.
        message = (
            f"Checks still fail on {count(len(failing), 'file')} after "
            f"{count(budget, 'retry', 'retries')}. The agent is not sent back for them until they "
            "change. Mend them, or raise hooks.retry_budget."
        )
        if may_be_wanted:
            message = "This turn only adds tests, and they fail. The agent is not sent back again."
        notice = Diagnostic("RETRY_BUDGET_SPENT", "warning", message)
        return Decision(None, 0, pending | {path: digests[path] for path in failing}, [notice])
    follow_up = wording.report(
        _heading(checked, f"retry {retries + 1} of {budget}", may_be_wanted),
        [run for run in failed if not set(map(Path, run.files)) <= waived],
        [] if set(gate.failed) <= waived else gate.diagnostics,
        context.roots.cwd,
    )
    pending |= {path: digests[path] if path in waived else None for path in failing}
    return Decision(follow_up, retries + 1, pending, [])


def _heading(checked: Checked, retry: str, may_be_wanted: bool) -> str:
    """Say whose fault it is, as far as that is known."""
    advice = "Fix what they report; they run again when you stop."
    if may_be_wanted:
        advice += " If the user asked for tests that fail, say so and stop."
    doubts = list(checked.tests.doubts)
    for run in checked.blamed:
        if run.status == "timeout" or run.exit_code in (None, 126, 127):
            doubts.append(
                "a hook did not end" if run.status == "timeout" else "a hook could not start"
            )
    if doubts:
        doubt = f"it is not known whether this turn is the cause: {doubts[0]}"
        return f"Checks failed ({retry}), and {doubt}. {advice}"
    return f"Checks failed on this turn's changes ({retry}). {advice}"


def audit_follow_up(
    context: Context, findings: Sequence[AuditFinding], earlier: list[Turn]
) -> str | None:
    """The audit sends an agent back once for a prompt, and never twice for one finding."""
    if context.config.hooks.audit != "block" or any(t.findings for t in of_last_prompt(earlier)):
        return None
    told = {(f.code, f.path, f.name) for each in earlier for f in each.findings}
    if all((f.code, f.path, f.name) in told for f in findings):
        return None
    return wording.report(_AUDIT_HEADING, [], [f.warning for f in findings], context.roots.cwd)


def status_of(checked: Checked) -> TurnStatus:
    """Whether the checks that are set up passed. The verdict says what that proves."""
    hooks, tests = checked.hooks, checked.tests
    if tests.failed or any(run.status != "passed" for run in hooks.runs):
        return "failed"
    has_error = any(each.severity == "error" for each in checked.diagnostics)
    has_gap = tests.unchecked or any(each.severity == "warning" for each in tests.diagnostics)
    return "passed" if hooks.is_complete and not (has_error or has_gap) else "unchecked"
