"""The sgconfig.yml in force, with every path that it names confined to the roots."""

import os
from pathlib import Path
from typing import Any

import msgspec

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_io import read_config_text
from workbench.core.roots import Roots
from workbench.search.structural.languages import BY_ALIAS

CONFIG_NAMES = ("sgconfig.yml", "sgconfig.yaml")


class _Injection(msgspec.Struct, rename="camel"):
    host_language: str
    injected: str | list[str]


class _Config(msgspec.Struct, rename="camel"):
    rule_dirs: list[str] = []
    util_dirs: list[str] = []
    custom_languages: dict[str, Any] = {}
    language_globs: dict[str, list[str]] = {}
    language_injections: list[_Injection] = []


class SgConfig(msgspec.Struct, frozen=True):
    config: Path | None = None
    rule_folders: list[Path] = []
    util_folders: list[Path] = []
    custom_languages: list[str] = []
    language_globs: dict[str, list[str]] = {}
    injected: dict[str, list[str]] = {}
    """For a language, the others that its files may hold."""


def without_at(path: str, cwd: Path) -> str:
    """Strip the `@` of a host's `@src/x`, unless it is a real folder such as `@scope/a`."""
    return path if os.path.lexists(cwd / path) else path.removeprefix("@")


def resolve_file(roots: Roots, path: str) -> Path:
    scope = roots.resolve(without_at(path, roots.cwd))
    if scope.is_folder:
        message = f"{scope.path} is a folder. Name a YAML file."
        raise ToolError(Fault.INVALID_ARGUMENT, message, path=str(scope.path))
    return scope.path


def load_sgconfig(roots: Roots, given: str | None) -> SgConfig:
    found = given or _discover(roots)
    if found is None:
        return SgConfig()
    path = resolve_file(roots, found)
    try:
        document = next(iter(load_yaml(read_config_text(path))), None) or {}
        # Every scalar is read as a string, and the only one that fits here stands for no value.
        keys = msgspec.convert(document, dict[str, Any]).items()
        config = msgspec.convert({k: v for k, v in keys if not isinstance(v, str)}, _Config)
    except (ValueError, msgspec.ValidationError) as error:
        message = f"{path}: {error}. Correct it there."
        raise ToolError(Fault.INVALID_CONFIG, message, path=str(path)) from None
    injected: dict[str, list[str]] = {}
    for each in config.language_injections:
        names = [each.injected] if isinstance(each.injected, str) else each.injected
        injected.setdefault(_known(each.host_language), []).extend(filter(None, map(_known, names)))
    by_language: dict[str, list[str]] = {}
    for name, patterns in config.language_globs.items():
        by_language.setdefault(_known(name), []).extend(patterns)
    by_language.pop("", None)
    return SgConfig(
        path,
        [path.parent / each for each in config.rule_dirs],
        [path.parent / each for each in config.util_dirs],
        list(config.custom_languages),
        by_language,
        injected,
    )


def load_yaml(text: str | None) -> list[Any]:
    """The documents of a YAML text, with every scalar as a string. Raises ValueError."""
    import yaml

    try:
        return list(yaml.load_all(text or "", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())[:500]) from None


def _known(name: str) -> str:
    return BY_ALIAS.get(name.lower(), "")


def _discover(roots: Roots) -> str | None:
    inside = (f for f in (roots.cwd, *roots.cwd.parents) if f.is_relative_to(roots.project))
    candidates = (folder / name for folder in inside for name in CONFIG_NAMES)
    return next((str(path) for path in candidates if os.path.exists(path)), None)
