"""Reaching into parsed TOML or JSON whose shape nobody has checked."""

from typing import Any

Table = dict[str, Any]


def table(value: object, *keys: str) -> Table:
    """The table that the keys lead to, and an empty one where anything else stands."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
