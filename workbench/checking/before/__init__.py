"""Judging a change against what came before it, by running tests in the mirror.

`sides.py` parts a change into its source and its test side. `comparison.py` and `hook_blame.py`
ask whether a failure stood there before. `proving.py` swaps one side at a time, to see whether the
tests test the change.
"""
