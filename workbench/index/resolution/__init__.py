"""Following a call through imports, re-exports and base classes to its definition."""
