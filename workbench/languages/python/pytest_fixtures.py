"""The tests that a test runner prepares with a function, though none of them calls it."""

import os
import re
from collections.abc import Iterator

from workbench.core.text import source_lines
from workbench.index.tools.naming import is_test_path
from workbench.index.view import View
from workbench.languages.facts import Definition

_HOOK = re.compile(
    r"(?:async)?(?:set_?up|tear_?down)_?(?:class|module|method|function|TestData)?", re.I
)
_FIXTURE = re.compile(r"^\s*@(?:\w+\.)*fixture\b", re.M)
_AUTOMATIC = re.compile(r"\bautouse\s*=\s*True")
_RENAMED = re.compile(r"""\bname\s*=\s*["'](\w+)""")


def prepared_by(view: View, path: str, set_up: Definition) -> Iterator[tuple[str, Definition]]:
    """For unittest's and pytest's hooks, the tests beside them; for a fixture, what asks for it."""
    if not (path.endswith(".py") and is_test_path(path, view.tree.root)):
        return
    decorators = ""
    if set_up.start_line < set_up.line:
        lines = source_lines(view.text(path))
        decorators = "\n".join(lines[set_up.start_line - 1 : set_up.line - 1])
    is_fixture = bool(_FIXTURE.search(decorators))
    if not (is_fixture or _HOOK.fullmatch(set_up.name)):
        return
    is_automatic = not is_fixture or bool(_AUTOMATIC.search(decorators))
    name = renamed[1] if (renamed := _RENAMED.search(decorators)) else set_up.name
    parameter = re.compile(rf"[(,]\s*{re.escape(name)}\s*[,:)]")
    owner = set_up.qualified_name.removesuffix(set_up.name)
    for each in _files_served(view, path):
        served = view.catalog.module(each)
        for user in served.definitions if served else ():
            is_prepared = user.is_test if is_automatic else parameter.search(user.signature)
            if is_prepared and user.qualified_name.startswith(owner):
                yield each, user


def _files_served(view: View, path: str) -> list[str]:
    folder, file = os.path.split(path)
    if file != "conftest.py":
        return [path]
    below = (each for each in view.paths() if each.startswith(f"{folder}/"))
    return [each for each in below if each.endswith(".py") and is_test_path(each, view.tree.root)]
