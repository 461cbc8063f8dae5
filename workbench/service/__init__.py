"""The tool registry, and the Workbench object that every front end calls."""
