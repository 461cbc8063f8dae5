"""Text search, on the system's ripgrep."""
