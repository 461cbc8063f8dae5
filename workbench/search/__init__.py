"""Structural search (ast-grep) and text search (ripgrep)."""

TOOLS: dict[str, str] = {}
