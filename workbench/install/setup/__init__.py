"""Connecting agent hosts: what each needs in a project, and merging it into their files."""
