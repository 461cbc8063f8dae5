"""The tools that a host calls on its agent's behalf."""
