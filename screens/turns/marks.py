"""The signs of a change's verdict. Only `proven` has a tick."""

from workbench.screens.diff.listing import UNDONE
from workbench.service.prompts import Prompt, is_working
from workbench.service.reviewing import TurnHeader

_MARKS = {
    "proven": ("✓", "good"),
    "failed": ("✗", "error"),
    "findings": ("!", "warning"),
    "unchecked": ("?", "warning"),
    "unobserved": ("◐", "warning"),
    "undone": (UNDONE, "muted"),
    "working": ("▶", "info"),
    "waiting for permission": ("▶", "error"),
    "interrupted": ("–", "muted"),
    "edit": ("±", "muted"),
    "no change": ("·", "muted"),
}


def mark(state: str, *, with_word: bool = False) -> tuple[str, str]:
    sign, style = _MARKS[state]
    return f"{sign} {state if with_word else ''}", style


def state_of(turn: TurnHeader) -> str:
    if turn.kind == "edit":
        return "edit"
    if turn.status in ("open", "interrupted"):
        return "working" if is_working(turn) else "interrupted"
    return turn.verdict or ("failed" if turn.status == "failed" else "unchecked")


def prompt_state(prompt: Prompt) -> str:
    state = state_of(prompt.last)
    if prompt.is_undone and prompt.last.status != "open":
        return "undone"
    has_files = any(turn.file_count for turn in prompt.turns)
    return "no change" if state == "proven" and not has_files else state
