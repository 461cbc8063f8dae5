"""JSON lines: the loop behind `workbench agent` and the daemon."""
