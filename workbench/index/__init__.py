"""Definitions, calls and outlines, from tree-sitter and a SQLite cache."""

TOOLS: dict[str, str] = {}
