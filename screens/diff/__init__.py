"""Diffs with line numbers, syntax colours and changed words."""
