"""The words that start this installation from a host, and recognising them in settings."""

import os
import shlex
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from workbench.core.process import find_program


def launcher() -> list[str]:
    """The bare name, which suits every member of a team, where it will last. Else a full path.

    A virtual environment is on PATH only while it is activated, and a host may start without it.
    """
    script, found = _own_script(), find_program("workbench")
    if script is None:
        return [sys.executable, "-P", "-m", "workbench"]
    activated = found and (Path(found).parent.parent / "pyvenv.cfg").exists()
    if found and not activated and os.path.samefile(found, script):
        return ["workbench"]
    return [str(script)]


def _own_script() -> Path | None:
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    scripts = [Path(sysconfig.get_path("scripts", scheme), "workbench") for scheme in schemes]
    return next((script for script in scripts if os.access(script, os.X_OK)), None)


def locate(program: str) -> str | None:
    if os.path.isabs(program):
        return program if os.access(program, os.X_OK) else None
    return find_program(program)


def needs_replacing(words: Sequence[str]) -> bool:
    """Whether these start another installation, or none. A user's wrapper is theirs to keep."""
    if not is_plain(words) or list(words) == launcher():
        return False
    found, script = locate(words[0]), _own_script()
    return not (len(words) == 1 and found and script and os.path.samefile(found, script))


def is_plain(words: Sequence[str]) -> bool:
    """Whether `launcher` could have given these words, unlike `uv run workbench`."""
    if len(words) == 1:
        return words[0] == "workbench" or os.path.isabs(words[0])
    return list(words[1:]) == ["-P", "-m", "workbench"]


def words_before(words: Sequence[object], *subcommand: str) -> list[str] | None:
    """The launcher in a command that runs this subcommand of workbench."""
    spelt = [str(word) for word in words]
    for end, word in enumerate(spelt, 1):
        following = tuple(spelt[end : end + len(subcommand)])
        if os.path.basename(word) == "workbench" and following == subcommand:
            return spelt[:end]
    return None


def shell_words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []
