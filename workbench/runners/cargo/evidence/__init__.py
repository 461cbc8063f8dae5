"""Runs bound to the content they saw, and what they prove about the content now."""
