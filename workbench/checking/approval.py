"""Reviewing a project's config files, and trusting exactly what was reviewed."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from workbench.checking.hooks.config import parse_config
from workbench.checking.hooks.lookup import PROJECT_HOOKS, project_of
from workbench.core import trust
from workbench.core.config_files import PROJECT_CONFIG, load_config, parse_settings
from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.file_io import read_config_text
from workbench.core.response import Record, Response
from workbench.core.roots import is_home
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.files.patches import patch_between
from workbench.files.walk import walk
from workbench.journal.records import HookName

TrustState = Literal["trusted", "untrusted", "changed", "removed"]
"""While a file is "changed" or "removed", its trusted content stays in force."""


class ConfiguredCommand(Record):
    hook: HookName
    subtree: str
    globs: list[str]
    command: str


class ConfigFile(Record):
    path: str
    state: TrustState
    text: str | None
    """None when it was removed or cannot be read."""
    commands: list[ConfiguredCommand]
    patch: str | None
    """From the trusted content to this, where the two differ."""
    faults: list[Diagnostic]


class ShownCommand(Record):
    """What the gate would start in one folder."""

    folder: str
    command: str
    task_runner: str | None
    """None for a suite or a plain runner, which need no record of their own."""
    definition: str
    state: TrustState


class TrustReview(Record):
    project: str
    files: list[ConfigFile]
    tests: list[ShownCommand] = []

    @property
    def needs_trust(self) -> bool:
        return any(each.state != "trusted" for each in self.files) or any(
            each.state != "trusted" for each in self.tests
        )


def review_trust(context: Context) -> Response[TrustReview]:
    """The project's hook and config files, and its test commands. Nothing is run."""
    project = project_of(context.roots.project)
    approved = trust.approved_within(project)
    folders = {project}
    # The projects below the home folder are trusted one by one.
    if not is_home(project):
        folders.update(map(Path, walk(project, cancel=context.cancel).folders))
    # An ignored folder's config counts once the user stands in it.
    here = context.roots.cwd
    folders |= {folder for folder in (here, *here.parents) if folder.is_relative_to(project)}
    found = (f"{folder}/{name}" for folder in folders for name in (PROJECT_HOOKS, PROJECT_CONFIG))
    paths = {*map(Path, filter(os.path.lexists, found)), *approved}
    files = [inspect_file(path, approved.get(path)) for path in sorted(paths)]
    faults = [fault for file in files for fault in file.faults]
    try:
        tests = [] if is_home(project) else _test_commands(context, project)
    except ToolError as error:
        tests = []
        if error.diagnostic not in faults:
            faults.append(replace(error.diagnostic, severity="warning"))
    states = [each.state for each in files] + [each.state for each in tests]
    waiting = len(states) - states.count("trusted")
    return Response(
        TrustReview(str(project), files, tests),
        f"{count(len(files), 'config file')} in {project}, {waiting} to review",
        faults,
    )


def trust_reviewed(context: Context, review: TrustReview) -> Response[TrustReview]:
    """Record the reviewed text, whatever the disk holds by now. Gives the review that follows."""
    errors = [f for file in review.files for f in file.faults if f.severity == "error"]
    if errors:
        return Response(review, "Nothing was trusted: correct the config first", errors)
    texts = {Path(file.path): file.text for file in review.files if file.text is not None}
    commands: dict[Path, list[str]] = {Path(each.folder): [] for each in review.tests}
    for each in review.tests:
        commands[Path(each.folder)] += filter(None, [each.task_runner])
    trust.record(Path(review.project), texts, commands)
    response = review_trust(context)
    response.summary = f"Trusted {count(len(texts), 'config file')} in {review.project}"
    return response


def _test_commands(context: Context, project: Path) -> list[ShownCommand]:
    """As they stand on disk, whatever was trusted before."""
    from workbench.runners.queries import commands_to_show

    config = load_config(project, trust_all=True)[0]
    roots = replace(context.roots, own=(project,), cwd=project)
    found = commands_to_show(replace(context, roots=roots, config=config, trust_all=True))
    approved = trust.approved_commands(project) or {}
    shown = []
    for folder, line, kind, definition in found:
        state: TrustState = "changed" if folder in approved else "untrusted"
        if kind is None or kind in approved.get(folder, ()):
            state = "trusted"
        shown.append(ShownCommand(str(folder), line, kind, definition, state))
    return shown


def inspect_file(path: Path, approved: str | None) -> ConfigFile:
    file = ConfigFile(str(path), "untrusted" if approved is None else "changed", None, [], None, [])
    try:
        file.text = read_config_text(path)
        if approved is not None and file.text == approved:
            file.state = "trusted"
        elif approved is not None:
            file.state = "removed" if file.text is None else "changed"
            patch = patch_between(approved.encode(), (file.text or "").encode())
            file.patch = patch.text if patch else None
        if file.text is not None and path.name == PROJECT_CONFIG:
            file.faults += parse_settings(path, file.text)[1]
        elif file.text is not None:
            file.commands += _commands(path, file.text)
            file.faults += parse_config(path, file.text).warnings
    except ToolError as error:
        file.faults.append(error.diagnostic)
    return file


def _commands(path: Path, text: str) -> Iterator[ConfiguredCommand]:
    for subtree, settings in parse_config(path, text).subtrees.items():
        for hook, section in settings.sections.items():
            for globs, commands in section:
                for command in commands:
                    yield ConfiguredCommand(hook, str(subtree), globs, command)
