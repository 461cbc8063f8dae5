"""The watchers that report a run of pytest or unittest to workbench. PYTEST_DONT_REWRITE

They run in the project's interpreter, so they keep to Python 3.8, pytest 7 and the standard
library. `runners/python/events.py` describes what they write.
"""
