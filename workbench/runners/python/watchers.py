"""The variables and shims that lead a project's Python to our watchers, and change nothing else."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path

from workbench.proof.harness import Harness

_WATCHERS = str(Path(__file__).with_name("plugin"))
_PYTEST_OPTIONS = shlex.join(
    ["-o", f"pythonpath={shlex.quote(_WATCHERS)}", "-p", "workbench_python.pytest_plugin"]
)
_PASSED_ON = "WORKBENCH_*,PYTEST_ADDOPTS,PYTHONPATH"
_SETTINGS = re.compile(r"\.env.*|.*\.(env|mk|sh|toml|ini|cfg|just|ya?ml)|[\w-]+|\.justfile")
_NEAR = ("*", "scripts/*", "bin/*", "*/*.mk", "*/*.just")
_FOR_CONTAINERS = re.compile(r"^(Docker|Container)file|compose.*\.ya?ml$")
_SHIM = f"""#!/bin/sh
PATH=$(printf %s "$PATH" | sed 's|[^:]*/workbench-watch-[^:]*/bin:||')
program=$(command -v "${{0##*/}}") || {{ echo "sh: ${{0##*/}}: not found" >&2; exit 127; }}
export PYTHONPATH="${{PYTHONPATH:+$PYTHONPATH:}}"{shlex.quote(_WATCHERS)}
exec "$program" "$@"
"""
_SHIMMED = ("python", "python3", "pytest", "coverage", "django-admin")


class PythonWatchers:
    """PYTHONPATH is the way in, unless the project sets it, or has a default for it."""

    def __init__(self, harness: Harness, package_folders: Iterable[str]) -> None:
        self._is_path_ours = not _may_set_path(harness)
        releases = (p.name for each in package_folders for p in Path(each).glob("pytest-*-info"))
        versions = [tuple(map(int, re.findall(r"\d+", name)[:2])) for name in releases]
        self._takes_options = bool(versions) and min(versions) >= (8, 4)
        self.shims = {} if self._is_path_ours else dict.fromkeys(_SHIMMED, _SHIM)

    def variables(self, current: Mapping[str, str]) -> dict[str, str]:
        sections = ("testenv", "env_run_base")
        overrides = (f"{each}.pass_env+={_PASSED_ON}" for each in sections)
        added = {"TOX_OVERRIDE": ";".join(filter(None, (current.get("TOX_OVERRIDE"), *overrides)))}
        if self._is_path_ours or current.get("PYTHONPATH"):
            added["PYTHONPATH"] = os.pathsep.join(
                filter(None, (_WATCHERS, current.get("PYTHONPATH")))
            )
        if self._takes_options and not self._is_path_ours:
            added["WORKBENCH_PYTEST_ADDOPTS"] = _PYTEST_OPTIONS
            added["PYTEST_ADDOPTS"] = f"{current.get('PYTEST_ADDOPTS', '')} {_PYTEST_OPTIONS}"
        return added


def _may_set_path(harness: Harness) -> bool:
    """Whether the command, or a script or settings file near it, sets or ignores PYTHONPATH."""
    command, tree = harness.own_command, harness.tree
    if command is None:
        return False
    folders = {harness.root, command.folder}
    near = (file for each in folders for name in _NEAR for file in each.glob(name))
    named = (command.folder / word for word in re.findall(r"[\w./-]+", command.text))
    files = {file for file in (*near, *named) if _SETTINGS.fullmatch(file.name)}
    files = {file for file in files if not _FOR_CONTAINERS.search(file.name)}
    texts = (command.text, *map(tree.text, files))
    return any(re.search(r"PYTHONPATH|python[\d.]* -[A-Z]*[IE]", text) for text in texts)
