"""Vitest and Jest, which write the same report."""
