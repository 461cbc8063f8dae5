"""Watches a runner once it is imported. Every Python pays for this file, so it imports little."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _hook_pytest(config: Any) -> None:
    config.default_plugins = (*config.default_plugins, "workbench_python.pytest_plugin")


def _hook_unittest(unittest: Any) -> None:
    from . import unittest_watcher

    unittest_watcher.install(unittest)


_WAITING = {"_pytest.config": _hook_pytest, "unittest": _hook_unittest}


class _AfterImport:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        watcher = _WAITING.pop(name, None)
        if watcher is None:
            return None
        from importlib.util import find_spec

        spec: Any = find_spec(name)
        _WAITING[name] = watcher  # The caller may only be asking whether it exists.
        if spec and getattr(spec.loader, "path", None):
            execute = spec.loader.exec_module

            def execute_and_hook(module: Any) -> None:
                execute(module)
                _WAITING.pop(name, None)
                watcher(module)

            spec.loader.exec_module = execute_and_hook
        return spec


def _is_unittest_run(words: list[str]) -> bool:
    names = [os.path.basename(word) for word in words]
    is_django = "test" in names and not {"manage.py", "django", "django-admin"}.isdisjoint(names)
    return "pytest" not in names and (is_django or "unittest" in names or "runtests.py" in names)


if "WORKBENCH_LINES" in os.environ:
    from . import lines

    lines.start_in_child()
if "WORKBENCH_WATCH" in os.environ:
    if "unittest" in sys.modules:
        _WAITING.pop("unittest")(sys.modules["unittest"])
    sys.meta_path.insert(0, _AfterImport())
    if _is_unittest_run(getattr(sys, "orig_argv", [])):
        from . import lines, unittest_watcher

        lines.start(os.environ["WORKBENCH_WATCH"] + "/lines")
        if sys.version_info >= (3, 12):
            unittest_watcher.begin()  # What runs on import counts for every test.
