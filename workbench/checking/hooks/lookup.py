"""Which commands apply to a file: the nearest trusted config, over the user's global one."""

import os
import shlex
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from workbench.checking.hooks.config import (
    Commands,
    HookConfig,
    Settings,
    Workspace,
    first_match,
    parse_config,
)
from workbench.core import trust
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.file_io import read_config_text
from workbench.core.folders import pi_folder
from workbench.core.roots import is_home, project_work_tree
from workbench.core.tool import Context
from workbench.core.worktrees import repository_of
from workbench.journal.records import HookName

PROJECT_HOOKS = ".pi/edit-hooks.json"


def global_config_path() -> Path:
    return pi_folder() / "edit-hooks.json"


def project_of(folder: Path) -> Path:
    """The git work tree, else the nearest folder with a hook config, else the folder itself."""
    with_hooks = (f for f in (folder, *folder.parents) if os.path.lexists(f / PROJECT_HOOKS))
    below_home = (each for each in with_hooks if not is_home(each))
    return project_work_tree(folder) or next(below_home, folder)


class Rule(NamedTuple):
    commands: Commands
    config: Path
    project: Path
    """The folder that holds `.pi/`, or the root where only the global config applies."""
    workspace: Workspace


class _Nearest(NamedTuple):
    config: HookConfig | None = None
    fault: Diagnostic | None = None
    """Why no hook of the project may run here."""
    hides_global: bool = False
    """The user trusted the config that is at fault, and it may have replaced their global one."""
    unapproved: Path | None = None
    """A config that was passed over because it is newer than the project's trust."""


class Lookup:
    """For one request. What the user should hear about the configs gathers in `diagnostics`."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._nearest_to: dict[Path, _Nearest] = {}
        self.diagnostics: list[Diagnostic] = []
        self.unchecked: set[Path] = set()
        """Files whose hooks could not run."""

    def rule(self, hook: HookName, file: Path) -> Rule | None:
        own, fault, hides_global, unapproved = self._nearest(file.parent)
        if unapproved and not own:
            self._refuse(file, untrusted(unapproved, unapproved.parents[1]))
        if fault:
            self._refuse(file, fault)
        if hides_global:
            return None
        holders = [root for root in self._context.roots.own if file.is_relative_to(root)]
        root = max(holders, key=lambda holder: len(holder.parts), default=file.parent)
        project = own.path.parents[1] if own else root
        layers = [(own.path, _settings(own, file, project))] if own else []
        if self._global.config:
            layers.append((self._global.config.path, _settings(self._global.config, file, root)))
        elif self._global.fault and not any(hook in each.sections for _, each in layers):
            self._refuse(file, self._global.fault)
        workspace = next((each.workspace for _, each in layers if each.workspace is not None), [])
        for config, settings in layers:
            if hook in settings.sections:
                commands = first_match(settings.sections[hook], file.name)
                return Rule(commands, config, project, workspace) if commands else None
        return None

    def _refuse(self, file: Path, fault: Diagnostic) -> None:
        self.unchecked.add(file)
        self._note(fault)

    def _note(self, *diagnostics: Diagnostic) -> None:
        self.diagnostics += [each for each in diagnostics if each not in self.diagnostics]

    @cached_property
    def _global(self) -> _Nearest:
        try:
            text = read_config_text(path := global_config_path())
            return _Nearest(None if text is None else self._parse(path, text))
        except ToolError as error:
            return _Nearest(fault=error.diagnostic)

    def _nearest(self, folder: Path) -> _Nearest:
        if folder not in self._nearest_to:
            try:
                self._nearest_to[folder] = self._search(folder)
            except ToolError as error:
                self._nearest_to[folder] = self._at_fault(folder, error.diagnostic)
        return self._nearest_to[folder]

    def _at_fault(self, folder: Path, fault: Diagnostic) -> _Nearest:
        """Where the trust list cannot be read, only a folder that has a config needs it."""
        if not os.path.lexists(folder / PROJECT_HOOKS):
            return _Nearest() if self._is_top(folder) else self._nearest(folder.parent)
        return _Nearest(
            fault=fault, hides_global=self._context.trust_all or trust.is_trusted(folder)
        )

    def _is_top(self, folder: Path) -> bool:
        """A nested repository without a config takes that of the project around it."""
        if not os.path.exists(folder / ".git"):
            return folder == folder.parent
        if is_home(folder.parent):
            return True
        in_roots = any(folder.parent.is_relative_to(root) for root in self._context.roots.own)
        return bool(repository_of(folder)) or not (in_roots or trust.is_trusted(folder.parent))

    def _search(self, folder: Path) -> _Nearest:
        path = folder / PROJECT_HOOKS
        version = trust.version_in_force(path, trust_all=self._context.trust_all)
        if version.text is not None:
            if not version.trusted:
                self._note(untrusted(path, folder))
                self._parse(path, version.text)
                return _Nearest(fault=untrusted(path, folder))
            if version.changed:
                self._note(version.change_notice())
            return _Nearest(self._parse(path, version.text))
        above = _Nearest() if self._is_top(folder) else self._nearest(folder.parent)
        if version.changed and above.config:
            self._note(version.change_notice())
        return above._replace(unapproved=path) if version.changed else above

    def _parse(self, path: Path, text: str) -> HookConfig:
        config = parse_config(path, text)
        self._note(*config.warnings)
        return config


def _settings(config: HookConfig, file: Path, folder: Path) -> Settings:
    return config.settings_for(PurePosixPath(file.relative_to(folder)))


def untrusted(config: Path, folder: Path) -> Diagnostic:
    remedy = f"workbench trust {shlex.quote(str(folder))}"
    message = f"{config} is not trusted, so its checks did not run. Review it, then run `{remedy}`."
    return Diagnostic(Fault.UNTRUSTED.value, "error", message, str(config))
