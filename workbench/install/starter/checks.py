"""Choosing a project's checks, and the config that holds them. Nothing is run."""

import json
import shlex
from collections.abc import Iterator, MutableMapping, Sequence
from pathlib import Path
from typing import NamedTuple

import tomlkit

from workbench.install.starter.linters import (
    JAVASCRIPT,
    LINTERS_BY_MANIFEST,
    PYTHON,
    TYPESCRIPT,
    Folder,
    Section,
)
from workbench.install.starter.scripts import checking_scripts
from workbench.proof.source_tree import SourceTree
from workbench.runners.commands.tasks import TASK_FILES, tasks_in

STARTER_SETTINGS = """\
[tests]
# A turn that changed code is sent back until the tests pass on it.
completion_gate = true

[hooks]
# An agent that removes, skips or weakens a test is sent back once, to undo or explain that.
audit = "block"
"""
_GLOBS = {"python": (PYTHON,), "node": (TYPESCRIPT, JAVASCRIPT, "*.{vue,svelte,astro}")}
_EVERY_GLOB = (*_GLOBS["python"], *_GLOBS["node"], "*.go", "*.rs")


class Check(NamedTuple):
    folder: Path
    command: str
    globs: tuple[str, ...]
    is_script: bool
    """It is the project's own, and runs in its folder whichever package a file lies in."""


def suffixes_of(glob: str) -> tuple[str, ...]:
    return tuple(f".{each}" for each in glob.removeprefix("*.").strip("{}").split(","))


def find_checks(tree: SourceTree) -> list[Check]:
    """The outermost scripts of each language, and its usual linters where it has none."""
    checks: list[Check] = []
    for folder in sorted({tree.root, *tree.folders_with(*TASK_FILES, *LINTERS_BY_MANIFEST)}):
        around = (each for each in checks if each.is_script and folder.is_relative_to(each.folder))
        served = {glob for each in around for glob in each.globs}
        section: Section = {}
        for name, linters in LINTERS_BY_MANIFEST.items():
            section |= linters(Folder(tree, folder)) if tree.lists(folder / name) else {}
        if section or folder == tree.root:
            checks += _own_scripts(tree, folder, served)
        section = {glob: steps for glob, steps in section.items() if glob not in served}
        for command in dict.fromkeys(each for steps in section.values() for each in steps):
            globs = tuple(glob for glob, steps in section.items() if command in steps)
            checks.append(Check(folder, command, globs, is_script=False))
    return checks


def _own_scripts(tree: SourceTree, folder: Path, served: set[str]) -> Iterator[Check]:
    """The checks that a project's own scripts make. Their globs are added to `served`."""
    files = tree.own_files(folder)
    present = [g for g in _EVERY_GLOB if any(path.endswith(suffixes_of(g)) for path in files)]
    for tasks in tasks_in(tree, folder):
        own = _GLOBS.get(tasks.family) or present or ("*",)
        globs = tuple(g for g in own if g not in served and (g in present or "vue" not in g))
        for name in checking_scripts(tasks) if globs else ():
            served.update(globs)
            yield Check(folder, tasks.line(name), globs, is_script=True)


def hook_config(root: Path, checks: Sequence[Check], left_out: Sequence[Check] = ()) -> str:
    """The text of edit-hooks.json, with a key for each folder that differs. It may be empty."""
    keyed: dict[Path, dict[str, list[Check]]] = {}
    for folder in sorted({each.folder for each in checks}):
        inherited = next((keyed[each] for each in folder.parents if each in keyed), {})
        own = [each for each in checks if each.folder == folder]
        section = inherited | {
            glob: [each for each in own if glob in each.globs and each not in left_out]
            for check in own
            for glob in check.globs
        }
        section = {glob: steps for glob, steps in section.items() if steps}
        if _settings(root, section) != _settings(root, inherited):
            keyed[folder] = section
    config = {
        "." if folder == root else f"{folder.relative_to(root)}/": _settings(root, section)
        for folder, section in keyed.items()
    }
    return (
        f"{json.dumps(config['.'] if [*config] == ['.'] else config, indent=2)}\n" if config else ""
    )


def _settings(root: Path, section: dict[str, list[Check]]) -> dict[str, object]:
    def line(check: Check) -> str:
        if not check.is_script or check.folder == root:
            return check.command
        return f"cd {shlex.quote(f'./{check.folder.relative_to(root)}')} && {check.command}"

    commands = {glob: [line(each) for each in checks] for glob, checks in section.items()}
    ungrouped = {glob: False for glob, checks in section.items() if checks[0].is_script}
    return {"onStop": commands, **({"workspace": ungrouped} if ungrouped else {})}


def with_gate(settings: str | None) -> str:
    """The text of .workbench.toml with the gate and the audit on, unless it says otherwise."""
    if settings is None:
        return STARTER_SETTINGS
    document = tomlkit.parse(settings)
    for section, key, value in (("tests", "completion_gate", True), ("hooks", "audit", "block")):
        own = document.setdefault(section, tomlkit.table())
        if isinstance(own, MutableMapping):
            own.setdefault(key, value)
    return tomlkit.dumps(document)
