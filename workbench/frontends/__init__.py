"""Ways in: the command line, JSON lines, the daemon, MCP and agent hosts."""
