"""All that the review shows of one selection. It is made off the UI's thread."""

import os
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from workbench.core.response import Response
from workbench.screens.diff.listing import DiffSpot, Remark, diff_rows
from workbench.screens.labels import Place, label, sign
from workbench.screens.rows import Row
from workbench.screens.turns.listings import Selection, Shorten, TurnPart, part_rows
from workbench.service.diffs import FileChange
from workbench.service.prompts import Prompt
from workbench.service.reviewing import AuditFinding, Reviewer, Turn
from workbench.service.workbench import Call

DiffScope = Literal["turn", "agent", "unseen"]


class LoadedReview(NamedTuple):
    turns: list[Turn]
    changes: list[FileChange]
    findings: list[AuditFinding]
    parts: list[Row[TurnPart]]
    diff: list[Row[DiffSpot]]


def scope_turn_ids(scope: DiffScope, selection: Selection, prompts: Sequence[Prompt]) -> list[int]:
    if scope == "turn":
        return selection.turn_ids
    if scope == "unseen":
        return unseen_turn_ids(prompts)
    own = (prompt for prompt in prompts if prompt.agent_key == selection.prompt.agent_key)
    return sorted(turn.id for prompt in own for turn in prompt.turns if turn.file_count)


def unseen_turn_ids(prompts: Sequence[Prompt]) -> list[int]:
    turns = (turn for prompt in prompts for turn in prompt.turns if turn.kind in ("agent", "edit"))
    return sorted(turn.id for turn in turns if turn.file_count and not turn.reviewed)


def load_review(
    reviewer: Reviewer,
    selection: Selection,
    scope: DiffScope,
    prompts: Sequence[Prompt],
    shorten: Shorten,
    known: LoadedReview | None,
    call: Call,
) -> Response[LoadedReview]:
    """The rows of a diff that is `known` already are not made again."""
    loaded = reviewer.turns(selection.turn_ids, call)
    turn_ids = scope_turn_ids(scope, selection, prompts)
    diffed = reviewer.changes(turn_ids, call, unseen_only=scope == "unseen")
    if loaded.data is None or diffed.data is None:
        refusal = loaded if loaded.data is None else diffed
        return Response(None, refusal.summary, refusal.diagnostics)
    turns, changes = loaded.data, diffed.data
    findings = next((t.findings for t in reversed(turns) if t.status != "open"), [])
    if known and (known.changes, known.findings) == (changes, findings):
        diff = known.diff
    else:
        diff = diff_rows(changes, shorten, list(_remarks(findings)))
    parts = list(part_rows(turns, changes, shorten))
    return Response(LoadedReview(turns, changes, findings, parts, diff), "")


def _remarks(findings: Sequence[AuditFinding]) -> Iterator[Remark]:
    for finding in findings:
        place = Place(finding.path, finding.line or 1)
        if finding.code == "DANGLING_REFERENCE":
            words = f"still used at {os.path.basename(place.path)}:{place.line}"
            yield Remark(label(sign("error"), (words, "error")), place, finding.name)
        else:
            yield Remark(label(sign("warning"), (finding.message, "warning")), place)
