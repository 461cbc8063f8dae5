"""Turning pending files into stored facts, in this process or on every core."""
