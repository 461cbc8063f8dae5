"""The SQLite cache of facts, keyed by content."""
