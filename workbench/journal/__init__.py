"""What happened: turns, tool calls, hook runs and cargo evidence."""
