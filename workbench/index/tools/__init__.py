"""The questions that the index answers, one module a tool."""
