"""The tools that cover every runner."""
