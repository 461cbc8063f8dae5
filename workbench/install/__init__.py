"""Connecting agent hosts, and checking an installation."""
