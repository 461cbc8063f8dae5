"""What was asked and what the agent said, beside what the record shows."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from workbench.core.text import count
from workbench.screens.labels import Piece, label
from workbench.service.reviewing import Turn, checks_seen

_VERDICTS = {"proven": "good", "failed": "error", "stale": "warning", "not run": "warning"}


def account(turns: Sequence[Turn], verdict: str | None) -> dict[str, Text]:
    """`verdict` is that of the evidence now, where these turns are the newest."""
    message = next((turn.message for turn in reversed(turns) if turn.message), None)
    silence = "Nothing yet." if turns[-1].status == "open" else "No message was kept."
    seen = [label(piece) for piece in _seen(turns, verdict)]
    parts = {
        "Asked": label(" ".join((turns[0].prompt or "").split())),
        "Said": label(f"“{' '.join(message.split())}”" if message else (silence, "muted")),
        "Seen": label(("; ", "muted")).join(seen),
    }
    if turns[0].kind != "agent":
        del parts["Said"]
    return {name: text for name, text in parts.items() if text}


def _seen(turns: Sequence[Turn], verdict: str | None) -> Iterator[Piece]:
    last = next((turn for turn in reversed(turns) if turn.status != "open"), turns[-1])
    if run := checks_seen(turns):
        yield (run.words, "good" if run.ok else "error")
    elif verdict not in ("proven", "failed") and any(turn.files for turn in turns):
        yield ("no test run", "warning")
    if verdict in _VERDICTS and (run or verdict != "not run"):
        yield (f"evidence now: {verdict}", _VERDICTS[verdict])
    runs = [run for run in last.runs if run.hook == "onStop"]
    if failed := sum(run.status != "passed" for run in runs):
        yield (f"{count(failed, 'hook')} failed", "error")
    elif last.status == "failed":
        yield ("the stop was refused", "error")
    elif last.status == "unchecked" and last.kind != "edit":
        yield ("not checked", "warning")
    elif runs:
        yield (f"{count(len(runs), 'hook')} passed", "good")
    if last.findings:
        yield (count(len(last.findings), "audit finding"), "warning")
    if not any(turn.files for turn in turns):
        yield ("no file changed", "muted")
