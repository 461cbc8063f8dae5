"""All that the review shows of one change. It is made off the UI's thread."""

import os
from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import NamedTuple

from workbench.core.response import Response
from workbench.screens.diff.listing import DiffLayout, DiffSpot, Remark, diff_rows
from workbench.screens.labels import Place, label, sign
from workbench.screens.rows import Row
from workbench.screens.turns.listings import Shorten, TurnPart, part_rows
from workbench.service.notes import Draft, Note, Notes
from workbench.service.reviewing import AuditFinding, Review, Reviewer, Subject
from workbench.service.workbench import Call

COMMENT_WIDTH = 60


class Wanted(NamedTuple):
    subject: Subject
    layout: DiffLayout
    drafts: Sequence[Draft]
    order: Sequence[tuple[str, str]]
    """The paths and groups of the files that are being read, which must stay as they are."""


class LoadedReview(NamedTuple):
    wanted: Wanted
    review: Review
    notes: list[Note]
    """Those that were sent to the change's agents since it began."""
    parts: list[Row[TurnPart]]
    diff: list[Row[DiffSpot]]


def load_review(
    reviewer: Reviewer,
    notes: Notes,
    wanted: Wanted,
    shorten: Shorten,
    known: LoadedReview | None,
    call: Call,
) -> Response[LoadedReview]:
    """The rows of a diff that is `known` already are not made again."""
    response = reviewer.review(wanted.subject, call)
    if (review := response.data) is None:
        return Response(None, response.summary, response.diagnostics)
    places = {path: number for number, (path, _) in enumerate(wanted.order)}
    groups = dict(wanted.order)
    review.files.sort(key=lambda file: places.get(file.change.path, len(places)))
    for file in review.files:
        file.group = groups.get(file.change.path, file.group)
    paths = {file.change.path for file in review.files}
    sent = [note for note in notes.sent(call).data or () if note.path in paths]
    if review.turns and not wanted.subject.is_of_tree:
        sessions, start = {turn.session for turn in review.turns}, review.turns[0].started
        sent = [note for note in sent if note.session in sessions and note.sent > start]
    looks = (wanted.layout, wanted.drafts, review.files, review.problems)
    if known and looks == (*known.wanted[1:3], known.review.files, known.review.problems):
        review, diff = review._replace(files=known.review.files), known.diff
    else:
        diff = diff_rows(review.files, shorten, list(_remarks(review, wanted)), wanted.layout)
    parts = list(part_rows(review, sent, shorten))
    return Response(LoadedReview(wanted, review, sent, parts, diff), "")


def _remarks(review: Review, wanted: Wanted) -> Iterator[Remark]:
    for problem in review.problems:
        if isinstance(finding := problem.source, AuditFinding):
            place, severity = Place(finding.path, finding.line or 1), problem.severity
            if finding.code == "DANGLING_REFERENCE" and problem.mention:
                words = f"still used at {os.path.basename(place.path)}:{place.line} "
                text = label(sign("error"), (words + problem.mention.text, "error"))
                yield Remark(text, place, finding.name)
            else:
                yield Remark(label(sign(severity), (finding.message, severity)), place)
    for draft in wanted.drafts:
        for line in wrap(f"you, not sent: {draft.text}", COMMENT_WIDTH):
            yield Remark(label((f"┃ {line}", "info")), Place(draft.path, draft.end_line or 1))
