"""Cargo validation: green means that the tests ran on these bytes."""

TOOLS: dict[str, str] = {}
