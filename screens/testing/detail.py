"""The source of the selected test or finding, and a failure's output beside it."""

from collections.abc import Container as Holder

from textual.app import ComposeResult
from textual.containers import Container

from workbench.screens.labels import Place, explained, label, paragraphs, sign
from workbench.screens.requests import Requests
from workbench.screens.testing.tree import OUTCOMES, TestPick
from workbench.screens.viewer import Excerpt, Viewer

MAX_REMARK_LINES = 3
EDITED = "The file was edited since this run, so this may be mended."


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
        is_edited = place is not None and place.path in edited
        remark, output = [], []
        if pick and (failure := pick.failure):
            first, *rest = paragraphs(failure.message)
            remark = [label(sign("error"), first), *rest]
            output = [*paragraphs(failure.output.strip() or failure.message), label()]
            output.append(label(("$ ", "muted"), failure.rerun))
        elif pick and pick.finding:
            remark = explained(pick.finding)
            has_line = bool(place and pick.finding.line)
            if not has_line:
                self.output.display = False
                self.source.show_text(pick.finding.code, remark, place)
                return
            output = remark if is_edited or remark[MAX_REMARK_LINES:] else []
        elif pick and pick.result and pick.result.outcome != "passed":
            mark, style = OUTCOMES[pick.result.outcome]
            why = f": {pick.result.detail}" if pick.result.detail else ""
            remark = [label((f"{mark} {pick.result.outcome}", style), why)]
        if is_edited and output:
            output = [label((EDITED, "warning")), *output]
        self.output.display = bool(output)
        self.output.show_text("Output", output, place)
        if place:
            self.source.show_file(
                Excerpt(place, remark=[] if is_edited else remark[:MAX_REMARK_LINES])
            )
        else:
            self.source.say(remark)
