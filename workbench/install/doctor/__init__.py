"""`workbench doctor`: what is installed and configured, and the remedy for each fault."""
