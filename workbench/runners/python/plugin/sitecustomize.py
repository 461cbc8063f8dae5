"""Loads workbench's watchers into each Python that a test command starts, of whatever version."""

import os
import sys

if sys.version_info >= (3, 8):  # noqa: UP036
    __import__("workbench_python.startup")

# Step aside, and run the sitecustomize that this one hides.
_folder = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [each for each in sys.path if os.path.abspath(each) != _folder]
_this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = _this
