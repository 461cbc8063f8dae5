"""The user's own commands: their config, which files they are for, and running them."""
