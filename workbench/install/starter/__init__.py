"""A project's first checks: choosing them, trying them, and writing their config."""
