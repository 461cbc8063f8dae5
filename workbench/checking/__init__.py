"""A change in, a report out."""
