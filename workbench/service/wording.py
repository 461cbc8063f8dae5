"""Messages are written for a model, which passes arguments. A person presses keys instead."""

import re

_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z`])")
_ABOUT_ARGUMENTS = re.compile(
    r"\b(?:[Pp]ass|[Ss]et|[Gg]ive|raise|Correct|or|a) `[a-zA-Z_]+`|\bPass (?:offset|one)\b"
    r"|\b[a-z]\w+: true\b|\b(?:rust_\w+|ast_grep)\b|\bUse ripgrep\b|\bSend it again\b"
)


def for_a_person(message: str) -> str:
    """Without advice that names a tool or its arguments. The cause comes first, and stays."""
    lines = message.split("\n")
    for position in {0, len(lines) - 1}:
        cause, *advice = _SENTENCE_END.split(lines[position])
        lines[position] = " ".join([cause, *filter(suits_a_person, advice)])
    return "\n".join(lines)


def suits_a_person(advice: str) -> bool:
    return not _ABOUT_ARGUMENTS.search(advice) or "in the config" in advice
