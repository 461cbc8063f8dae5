"""The command that runs a project's tests."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.core.process import find_program
from workbench.core.tool import Context
from workbench.files.digests import combined


class ShellStep(NamedTuple):
    """One simple command, with the variables that are set for it."""

    words: Sequence[str] = ()
    env: Mapping[str, str] = {}


class OwnCommand(NamedTuple):
    """A suite, script or task of the project's. It is started as it stands, never imitated."""

    folder: Path
    step: ShellStep
    line: str
    """As a person would type it in its folder, such as `make test`."""
    file: str
    """The file that defines it."""
    text: str
    """Its definition, and those that it names. It is searched for words, and never run."""
    runs_whole: str | None = None
    """Why it is not safe to leave tests out."""
    is_suite: bool = False
    is_approved: bool = True
    """False in a trusted project whose `workbench trust` did not show it."""

    @property
    def key(self) -> str:
        """Names it in the records. It is a digest, since they mask what looks like a secret."""
        variables = (f"{name}={value}" for name, value in self.step.env.items())
        return combined([str(self.folder), *variables, self.line])

    def mentions(self, words: Iterable[str]) -> bool:
        return any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", self.text) for word in words)

    def typed(self, context: Context) -> str:
        return _from_here(context, self.folder, self.step.env, self.line)


def typed(context: Context, root: Path, step: ShellStep) -> str:
    """A command as a person would type it in the current folder."""
    program, *arguments = step.words
    if os.path.isabs(program) and find_program(os.path.basename(program)) == program:
        program = os.path.basename(program)
    elif program.startswith(f"{context.roots.project}/"):
        program = os.path.relpath(program, root)
    return _from_here(context, root, step.env, shlex.join([program, *arguments]))


def _from_here(context: Context, folder: Path, env: Mapping[str, str], line: str) -> str:
    line = " ".join([*(f"{name}={shlex.quote(value)}" for name, value in env.items()), line])
    if folder == context.roots.cwd:
        return line
    return f"(cd {shlex.quote(os.path.relpath(folder, context.roots.cwd))} && {line})"
