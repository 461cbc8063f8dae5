"""What was asked and what the agent said, beside what the record shows."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from workbench.core.text import count
from workbench.screens.labels import Piece, label
from workbench.service.reviewing import Turn
from workbench.service.seen import EvidenceNow, last_test_run

_VERDICTS = {"proven": "good", "failed": "error", "stale": "warning", "not run": "warning"}


def account(turns: Sequence[Turn], evidence: EvidenceNow) -> dict[str, Text]:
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
    if run := last_test_run(turns, evidence.runs):
        yield (run.words, "good" if run.ok else "error")
    elif any(turn.files for turn in turns):
        yield ("no test run", "warning")
    if evidence.verdict:
        yield (f"now {evidence.verdict}{evidence.extent}", _VERDICTS[evidence.verdict])
    runs = [each for each in last.runs if each.hook == "onStop"]
    if failed := sum(each.status != "passed" for each in runs):
        yield (f"{count(failed, 'hook')} failed", "error")
    elif last.status == "failed" and not (last.findings or (run and not run.ok)):
        yield ("the stop was refused", "error")
    elif last.status == "unchecked" and last.kind != "edit":
        yield ("not checked", "warning")
    elif runs:
        yield (f"{count(len(runs), 'hook')} passed", "good")
    if last.findings:
        yield (count(len(last.findings), "audit finding"), "warning")
    if not any(turn.files for turn in turns):
        yield ("no file changed", "muted")
