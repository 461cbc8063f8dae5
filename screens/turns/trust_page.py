"""What the user reads before trusting a project's config."""

from collections.abc import Callable, Iterator

from rich.text import Text

from workbench.screens.labels import Piece, explained, label, paragraphs
from workbench.screens.turns.pages import patch_lines
from workbench.service.reviewing import TrustReview

_STATES: dict[str, Piece] = {
    "trusted": ("✓ trusted", "good"),
    "untrusted": ("! not trusted", "warning"),
    "changed": ("! changed since it was trusted", "warning"),
    "removed": ("! removed since it was trusted", "warning"),
}


def review_lines(review: TrustReview, shorten: Callable[[str], str]) -> Iterator[Text]:
    if not review.files:
        yield label("This project has no config. `workbench setup hooks` writes a starter.")
    elif review.needs_trust:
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
