"""`workbench doctor`: what is installed and configured, and the remedy for each fault."""

CHECK_TIMEOUT_SECONDS = 10
"""Checks walk the project, which may be a home folder of a million files."""
