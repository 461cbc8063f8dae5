"""Opening a place in the user's editor."""

import os
import shlex
import subprocess
import sys
from contextlib import nullcontext
from typing import Any

from textual.app import App

from workbench.screens.labels import Place

_WITH_GOTO = ("code", "code-insiders", "codium", "cursor")
_WITH_SUFFIX = ("hx", "helix", "subl", "zed")


def editor_command(place: Place) -> list[str]:
    """The path is absolute, so no editor takes it for a flag or a command."""
    editor = shlex.split(os.environ.get("EDITOR") or os.environ.get("VISUAL") or "") or ["vi"]
    name, spot = os.path.basename(editor[0]), f"{place.path}:{place.line}:{place.column}"
    if name in _WITH_GOTO:
        return [*editor, "--goto", spot]
    return [*editor, spot] if name in _WITH_SUFFIX else [*editor, f"+{place.line}", place.path]


def edit(app: App[Any], place: Place) -> str | None:
    """Why that failed, if it did. The editor takes the terminal, so it is not the runner's job."""
    with nullcontext() if app.is_headless else app.suspend():
        try:
            subprocess.run(editor_command(place), stderr=sys.__stderr__, check=False)
        except (OSError, ValueError) as error:
            return f"The editor did not start: {error}. Set $EDITOR."
    return None
