"""Noticing what changed on disk before each query."""
