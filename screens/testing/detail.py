"""The source of the selected test or finding, and a failure's output beside it."""

from collections.abc import Container as Holder

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from workbench.screens.labels import Place, explained, label, paragraphs, sign
from workbench.screens.requests import Requests
from workbench.screens.testing.tree import OUTCOMES, TestPick
from workbench.screens.viewer import Excerpt, Viewer

EDITED = "Edited since, so it may be mended:"


class TestDetail(Container):
    def __init__(self, requests: Requests) -> None:
        super().__init__(id="test-detail")
        self.source = Viewer("Source", requests, id="finding-source")
        self.output = Viewer("Output", requests, id="test-output")
        self.output.display = False

    def compose(self) -> ComposeResult:
        yield from (self.source, self.output)

    def show(self, pick: TestPick | None, place: Place | None, edited: Holder[str]) -> None:
        """Nothing is pinned under a line of a file that was `edited`, where it may be untrue."""
        remark, output = _described(pick or TestPick())
        is_pinned = not (pick and pick.finding) or bool(pick.finding.line)
        if place and is_pinned and place.path in edited and remark:
            remark, output = [], [label((EDITED, "warning")), *(output or remark)]
        self.output.display = bool(output)
        self.output.show_text("Output", output, place)
        if place and is_pinned:
            self.source.show_file(Excerpt(place, remark=remark))
        elif remark:
            self.source.show_text("Details", remark, place)
        else:
            self.source.say(paragraphs("Select a test to see its source.", "muted"))


def _described(pick: TestPick) -> tuple[list[Text], list[Text]]:
    """What stands under the line, and the output."""
    if failure := pick.failure:
        output = paragraphs(failure.output.strip() or failure.message)
        rerun = [label(), label(("$ ", "muted"), failure.rerun)]
        return [label(sign("error"), paragraphs(failure.message)[0])], [*output, *rerun]
    if pick.finding:
        return explained(pick.finding), []
    if pick.result and pick.result.outcome != "passed":
        mark, style = OUTCOMES[pick.result.outcome]
        why = f": {pick.result.detail}" if pick.result.detail else ""
        return [label((f"{mark} {pick.result.outcome}", style), why)], []
    return [], []
