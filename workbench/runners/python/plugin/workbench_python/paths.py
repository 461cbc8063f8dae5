"""Path functions that a test cannot mock, and who asked for a file. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import inspect
import os
import sys
from importlib.util import find_spec, module_from_spec
from types import SimpleNamespace
from typing import Any


def _private_copy() -> Any:
    """A test that mocks `os.getcwd` or `os.path.realpath` must not see our calls, or break them."""
    spec: Any = find_spec("posixpath")
    module: Any = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.os = SimpleNamespace(**vars(os))
    return module


private = _private_copy()
_HELPERS = {"pathlib", "glob", "os", "fnmatch", "codecs", "io", "tokenize", "linecache", "inspect"}


def asker(frame: Any) -> str:
    """The file that asked the standard library to read."""
    while frame:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in _HELPERS:
            return str(frame.f_code.co_filename)
        frame = frame.f_back
    return "<none>"


def loaded_modules() -> dict[str, str]:
    """The file of each, by name. `getattr` would wake a module that loads lazily."""
    files = (
        (name, inspect.getattr_static(m, "__file__", None)) for name, m in list(sys.modules.items())
    )
    return {name: file for name, file in files if isinstance(file, str)}
