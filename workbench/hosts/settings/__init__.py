"""Adding workbench to a host's files, and taking it out again."""
