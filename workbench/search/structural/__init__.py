"""Structural search and rule scans, on ast-grep."""
