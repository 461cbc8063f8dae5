"""The tests that a test runner prepares with a function, though none of them calls it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from workbench.core.text import source_lines
from workbench.languages.catalog import Catalog
from workbench.languages.facts import Definition

_HOOK = re.compile(
    r"(?:async)?(?:set_?up|tear_?down)_?(?:class|module|method|function|TestData)?", re.I
)
_FIXTURE = re.compile(r"^[ \t]*@(?:\w+\.)*fixture\b", re.M)
_AUTOMATIC = re.compile(r"\bautouse\s*=\s*True")
_RENAMED = re.compile(r"""\bname\s*=\s*["'](\w+)""")


def prepared_by(
    path: str,
    set_up: Definition,
    read: Callable[[], bytes],
    test_files: Callable[[], Iterable[str]],
    catalog: Catalog,
) -> Iterator[tuple[str, Definition]]:
    """Find the tests beside a set-up method, or what asks for a fixture."""
    decorators = ""
    if set_up.start_line < set_up.line:
        lines = source_lines(read())
        decorators = "\n".join(lines[set_up.start_line - 1 : set_up.line - 1])
    is_fixture = bool(_FIXTURE.search(decorators))
    if not (is_fixture or _HOOK.fullmatch(set_up.name)):
        return
    is_automatic = not is_fixture or bool(_AUTOMATIC.search(decorators))
    name = renamed[1] if (renamed := _RENAMED.search(decorators)) else set_up.name
    parameter = re.compile(rf"[(,]\s*{re.escape(name)}\s*[,:)]")
    owner = set_up.qualified_name.removesuffix(set_up.name)
    for each in _files_served(path, test_files):
        served = catalog.module(each)
        for user in served.definitions if served else ():
            is_prepared = user.is_test if is_automatic else parameter.search(user.signature)
            if is_prepared and user.qualified_name.startswith(owner):
                yield each, user


def _files_served(path: str, test_files: Callable[[], Iterable[str]]) -> list[str]:
    folder, file = os.path.split(path)
    if file != "conftest.py":
        return [path]
    return [each for each in test_files() if each.startswith(f"{folder}/") and each.endswith(".py")]
