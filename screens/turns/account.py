"""What was asked and what the agent said, beside what the report shows."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text
from textual.geometry import Size
from textual.widget import Widget

from workbench.core.text import count
from workbench.screens.labels import Piece, label, paragraphs, sign
from workbench.screens.turns.loading import LoadedReview
from workbench.screens.turns.marks import mark, state_of
from workbench.service.prompts import is_judged
from workbench.service.reviewing import Review, Turn
from workbench.service.seen import last_test_run

MAX_ACCOUNT_CHARACTERS = 2000
NAME_WIDTH = 7

# What was seen is never cut, since its bad news may come last.
_MOST_LINES = {"Asked": 1, "Said": 2, "Seen": 8, "Found": 3, "Notes": 1}


class Account(Widget):
    """A few named paragraphs. Each is cut by itself, so that a long one hides no other."""

    def __init__(self) -> None:
        super().__init__(id="account")
        self._parts: dict[str, list[Text]] = {}

    def show(self, loaded: LoadedReview | None) -> None:
        parts = _account(loaded) if loaded else {}
        if parts != self._parts:
            before, self._parts = len(self._lines(self.size.width)), parts
            self.refresh(layout=before != len(self._lines(self.size.width)))
        self.display = bool(parts)

    def whole(self) -> Iterator[Text]:
        for name, lines in self._parts.items():
            yield from (label((name, "heading")), *lines, label())

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Text:
        return Text("\n", no_wrap=True).join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Text]:
        room, is_tall = max(20, width - NAME_WIDTH), self.app.size.height >= 36
        lines = []
        for name, texts in self._parts.items():
            most = _MOST_LINES[name] * (2 if is_tall else 1)
            if name == "Found":
                wrapped = [text.copy() for text in texts[: most + 1]]
            else:
                joined = label(" ").join(filter(None, texts))[:MAX_ACCOUNT_CHARACTERS]
                wrapped = list(joined.wrap(self.app.console, room))
            for number, line in enumerate(wrapped[:most]):
                more = "… m shows all" if wrapped[most:] and number == most - 1 else ""
                line.rstrip()
                line.truncate(room - len(more), overflow="crop" if more else "ellipsis")
                heading = f"{'' if number else name + ':':<{NAME_WIDTH}}"
                lines.append(label((heading, "muted"), line, (more, "muted")))
        return lines


def _account(loaded: LoadedReview) -> dict[str, list[Text]]:
    review, turns = loaded.review, loaded.review.turns
    parts: dict[str, list[Text]] = {}
    if review.subject.scope == "prompt" and turns and turns[0].kind == "agent":
        message = next((turn.message for turn in reversed(turns) if turn.message), None)
        silence = "Nothing yet." if turns[-1].status == "open" else "No message was kept."
        parts["Asked"] = paragraphs((turns[0].prompt or "").strip())
        parts["Said"] = (
            paragraphs(f"“{message.strip()}”") if message else [label((silence, "muted"))]
        )
    parts["Seen"] = [label(("; ", "muted")).join(map(label, _seen(review)))]
    parts["Found"] = [label(sign(each.severity), each.title) for each in review.problems]
    if turns and turns[-1].tests:
        parts["Found"] += (label((f"? {each}", "muted")) for each in turns[-1].tests.cannot_tell)
    states = Counter("delivered" if note.delivered else "sent and unread" for note in loaded.notes)
    states["not sent (S sends)"] = len(loaded.wanted.drafts)
    parts["Notes"] = [label(", ".join(f"{n} {state}" for state, n in states.items() if n))]
    return {name: texts for name, texts in parts.items() if any(texts)}


def _seen(review: Review) -> Iterator[Piece]:
    turns, files = review.turns, review.files
    if files and all(file.is_undone for file in files):
        yield mark("undone", with_word=True)
    elif turns and (review.subject.scope == "prompt" or review.subject.is_of_tree):
        state = "waiting for permission" if review.is_waiting else state_of(turns[-1])
        if files or state != "proven":
            yield mark(state, with_word=True)
        yield from _checks(turns[-1]) if is_judged(turns[-1]) and turns[-1].kind != "edit" else ()
        if run := last_test_run(turns):
            yield (f"by the agent: {run.words}", "error" if run.has_failed else "")
    elif files:
        yield from (mark("unchecked", with_word=True), "r runs the checks")
    if unrun := sum(len(file.unrun or ()) for file in files):
        yield (f"{count(unrun, 'changed line')} never ran", "warning")
    if turns and not files:
        yield ("no file changed", "muted")


def _checks(turn: Turn) -> Iterator[Piece]:
    projects = turn.tests.projects if turn.tests else []
    ran = [each for each in projects if each.verdict in ("proven", "failed")]
    if failed := sum(each.failed for each in ran):
        yield (f"{count(failed, 'test')} failed", "error")
    if passed := sum(each.passed for each in ran):
        yield f"{count(passed, 'test')} passed"
    if skipped := sum(each.skipped for each in ran):
        yield (f"{skipped:,} skipped", "warning")
    if turn.verdict == "unobserved":
        yield "the command exited 0, but named no test"
    elif not ran and turn.file_count:
        yield "no test depends on it" if turn.verdict == "proven" else ("no test run", "warning")
    if turn.tests and (failing := turn.tests.fail_without_change):
        yield (f"{count(failing, 'new test fails', 'new tests fail')} without the change", "good")
    runs = [each for each in turn.runs if each.hook == "onStop"]
    if failed := sum(each.status != "passed" for each in runs):
        yield (f"{count(failed, 'hook')} failed", "error")
    elif runs:
        yield f"{count(len(runs), 'hook')} passed"
