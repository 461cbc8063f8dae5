"""Reading TOML in time and memory that grow only with its length."""

import re
from collections.abc import Callable
from typing import Any

MAX_KEY_PARTS = 64

# A closing quote is optional, so that no text is scanned twice.
_STRING_OR_COMMENT = (
    r'(?s)"""(?:[^"\\]|\\.|"(?!""))*"{0,5}'
    r"|'''(?:[^']|'(?!''))*'{0,5}"
    r"""|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|#[^\n]*"""
)


def parse_toml(text: str, parse_float: Callable[[str], object] = float) -> dict[str, Any]:
    """Parse a document. One that is faulty or nested too deeply raises ValueError."""
    import tomllib

    # tomllib's time and memory grow with the square of the parts of a dotted key.
    if any(line.count(".") >= MAX_KEY_PARTS for line in text.split("\n")):
        keys_and_values = re.split(r"[=,\n]", re.sub(_STRING_OR_COMMENT, "", text))
        if any(each.count(".") >= MAX_KEY_PARTS for each in keys_and_values):
            raise ValueError(f"a dotted key has over {MAX_KEY_PARTS} parts")
    try:
        return tomllib.loads(text, parse_float=parse_float)
    except RecursionError:
        raise ValueError("its values are nested too deeply") from None
