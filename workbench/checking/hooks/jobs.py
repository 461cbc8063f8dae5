"""Sorting files into jobs: the same commands, run from the same folder."""

import os
from collections.abc import Iterable, Set
from pathlib import Path
from typing import NamedTuple

from workbench.checking.hooks.config import Commands, first_match
from workbench.checking.hooks.lookup import Lookup, Rule
from workbench.core.log import log
from workbench.core.roots import git_work_tree
from workbench.files.manifests import PROJECT_MANIFESTS, PROJECT_MARKS
from workbench.journal.records import HookName


class HookJob(NamedTuple):
    hook: HookName
    folder: Path
    """Where the commands run, and their `{projectRoot}`."""
    commands: Commands
    config: Path
    project: Path


def plan(lookup: Lookup, hook: HookName, files: Iterable[Path]) -> dict[HookJob, list[Path]]:
    jobs: dict[HookJob, list[Path]] = {}
    listed = sorted(files)
    deleted = {file for file in listed if not os.path.lexists(file)}
    for file in listed:
        rule = lookup.rule(hook, file)
        if rule is None:
            why = "its config cannot be used" if file in lookup.unchecked else "no glob names it"
            log("%s skipped by %s: %s", file, hook, why)
            continue
        folder = rule.project if hook == "onEdit" else _group_folder(file, rule, deleted)
        if folder is None:
            log("%s skipped by %s: it was deleted with its manifest", file, hook)
            continue
        log("%s sent to %s %s in %s, by %s", file, hook, rule.commands, folder, rule.config)
        job = HookJob(hook, folder, rule.commands, rule.config, rule.project)
        jobs.setdefault(job, []).append(file)
    return jobs


def _group_folder(file: Path, rule: Rule, deleted: Set[Path]) -> Path | None:
    """None for a file that went with its manifest: no project is left there to check."""
    chosen = first_match(rule.workspace, file.name)
    if chosen is False:
        return rule.project
    usual = [name for name, suffixes in PROJECT_MANIFESTS.items() if file.suffix in suffixes]
    top = git_work_tree(file.parent) or "/"
    for names in ([chosen] if chosen else usual, PROJECT_MARKS):
        for folder in (each for each in file.parents if each.is_relative_to(top)):
            if any(os.path.exists(folder / name) for name in names):
                return folder
            if file in deleted and any(folder / name in deleted for name in names):
                return None
    return file.parent
