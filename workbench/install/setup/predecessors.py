"""Packages whose work workbench does, and that a host would run beside it."""

import re
from collections.abc import Iterator
from pathlib import Path

from workbench.core.file_io import MAX_CONFIG_BYTES, read_or_empty
from workbench.core.folders import pi_folder
from workbench.hosts.host import Host
from workbench.hosts.table import CLAUDE, PI

_PI_PACKAGE = re.compile(r'"([^"\n]{0,200}\bpi-(?:edit-hooks|ast-grep|rust-helper)\b[^"\n]*)"')


def overlaps(host: Host, project: Path) -> Iterator[str]:
    """Name the tools that do the same job. They stay, since they work before any trust."""
    if host is PI:
        for path, flag in (
            (project / ".pi/settings.json", " -l"),
            (pi_folder() / "settings.json", ""),
        ):
            for package in _PI_PACKAGE.findall(_text(path)):
                yield f"workbench does the work of {package}. Run `pi remove{flag} {package}`."
        return
    paths = [project / name for name in host.files]
    if host is CLAUDE:
        paths += [project / ".claude/settings.local.json", Path.home() / ".claude/settings.json"]
    for path in dict.fromkeys(paths):
        if re.search(r"pi-edit-hooks\S* (accumulate|check)", _text(path)):
            yield (
                f"{path} also runs pi-edit-hooks, so each check would run twice. "
                "Run `workbench trust`, then delete those entries."
            )


def _text(path: Path) -> str:
    return read_or_empty(path, MAX_CONFIG_BYTES).decode(errors="replace")
