"""Edit hooks, run for each edit and at the end of an agent's turn."""

TOOLS: dict[str, str] = {}
