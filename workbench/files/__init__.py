"""What lies in a tree and what changed in it."""
