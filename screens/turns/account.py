"""What was asked and what the agent said, beside what the record shows."""

from collections.abc import Iterator, Sequence

from rich.text import Text
from textual.geometry import Size
from textual.widget import Widget

from workbench.core.response import Response
from workbench.core.text import count
from workbench.screens.labels import Piece, label
from workbench.screens.requests import Channel, Requests
from workbench.service.reviewing import Reviewer, Turn
from workbench.service.seen import EvidenceNow, last_test_run

MAX_ACCOUNT_CHARACTERS = 2000
NO_EVIDENCE = EvidenceNow(None, "", {})

# The record is never cut, since its bad news may come last.
_MOST_LINES = {"Asked": 1, "Said": 2, "Seen": 8}
_VERDICTS = {"proven": "good", "failed": "error"}


class Account(Widget):
    """A few named paragraphs. Each is cut by itself, so that a long one hides no other."""

    def __init__(self, requests: Requests, reviewer: Reviewer) -> None:
        super().__init__(id="account")
        self._reviewer = reviewer
        self._judging = Channel(requests, self)
        self._evidence = NO_EVIDENCE
        self._turns: Sequence[Turn] = ()
        self._is_newest = False
        self._parts: dict[str, Text] = {}

    def judge(self) -> None:
        """Reads the evidence for the files as they are now."""
        self._judging.when_free(lambda: self._judging.start(self._reviewer.evidence, self._judged))

    def _judged(self, response: Response[EvidenceNow]) -> None:
        self._evidence = response.data or NO_EVIDENCE
        self.show(self._turns, is_newest=self._is_newest)

    def show(self, turns: Sequence[Turn], *, is_newest: bool) -> None:
        self._turns, self._is_newest, evidence = turns, is_newest, self._evidence
        if not is_newest or turns[-1].worktree != evidence.worktree:
            evidence = evidence._replace(verdict=None)
        parts = _account(turns, evidence) if turns else {}
        if parts != self._parts:
            before, self._parts = len(self._lines(self.size.width)), parts
            self.refresh(layout=before != len(self._lines(self.size.width)))
        self.display = bool(parts)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Text:
        return Text("\n", no_wrap=True).join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Text]:
        room, is_tall = max(8, width - 7), self.app.size.height >= 36
        lines = []
        for name, text in self._parts.items():
            most = _MOST_LINES[name] * (3 if is_tall else 1)
            wrapped = list(text[:MAX_ACCOUNT_CHARACTERS].wrap(self.app.console, room))
            if wrapped[most:]:
                wrapped[most - 1].rstrip()
                wrapped[most - 1] = label(wrapped[most - 1], " ", wrapped[most])
                wrapped[most - 1].truncate(room - 1)
                wrapped[most - 1].append("…")
            for number, line in enumerate(wrapped[:most]):
                lines.append(label((f"{'' if number else name + ':':<7}", "muted"), line))
        return lines


def _account(turns: Sequence[Turn], evidence: EvidenceNow) -> dict[str, Text]:
    message = next((turn.message for turn in reversed(turns) if turn.message), None)
    silence = "Nothing yet." if turns[-1].status == "open" else "No message was kept."
    seen = [label(piece) for piece in _seen(turns, evidence)]
    parts = {
        "Asked": label(" ".join((turns[0].prompt or "").split())),
        "Said": label(f"“{' '.join(message.split())}”" if message else (silence, "muted")),
        "Seen": label(("; ", "muted")).join(seen),
    }
    if turns[0].kind != "agent":
        del parts["Said"]
    return {name: text for name, text in parts.items() if text}


def _seen(turns: Sequence[Turn], evidence: EvidenceNow) -> Iterator[Piece]:
    last = next((turn for turn in reversed(turns) if turn.status != "open"), turns[-1])
    if run := last_test_run(turns, evidence):
        yield (run.words, {True: "good", False: "error", None: ""}[run.ok])
    elif any(turn.files for turn in turns):
        yield ("no test run", "warning")
    if evidence.verdict:
        yield (
            f"now {evidence.verdict}{evidence.extent}",
            _VERDICTS.get(evidence.verdict, "warning"),
        )
    runs = [each for each in last.runs if each.hook == "onStop"]
    if failed := sum(each.status != "passed" for each in runs):
        yield (f"{count(failed, 'hook')} failed", "error")
    elif last.status == "failed" and not (last.findings or (run and run.ok is False)):
        yield ("the stop was refused", "error")
    elif last.status == "unchecked" and last.kind != "edit":
        yield ("not checked", "warning")
    elif runs:
        yield (f"{count(len(runs), 'hook')} passed", "good")
    if last.findings:
        yield (count(len(last.findings), "audit finding"), "warning")
    if not any(turn.files for turn in turns):
        yield ("no file changed", "muted")
