"""The settings of a project's cargo config that shape its dependency graph and start no program.

Even `cargo metadata` runs the config's `build.rustc` and wrappers, under its `[env]` and
`rustflags`. So reading starts cargo outside the project and hands it only these settings.
"""

import json
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from workbench.core.untyped_data import Table
from workbench.runners.cargo.workspace.manifest import read_toml

_PATHS = (
    "source.*.directory",
    "source.*.local-registry",
    "patch.*.path",
    "paths",
    "build.target-dir",
)
_PLAIN = (
    "source.*",
    "patch.*",
    "registries.*.index",
    "registries.*.protocol",
    "resolver.*",
    "unstable.bindeps",
)


def cargo_home() -> Path:
    return Path(os.path.abspath(os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo")))


def config_files(folder: Path) -> list[Path]:
    """What cargo reads for a folder besides the user's own config, the weakest first."""
    found = []
    for each in reversed((folder, *folder.parents)):
        if each / ".cargo" != cargo_home():
            names = (each / ".cargo" / name for name in ("config", "config.toml"))
            found += [path for path in names if os.path.isfile(path)][:1]
    return found


def inert_arguments(folder: Path) -> list[str]:
    arguments = []
    for path in config_files(folder):
        base = path.parent.parent
        for keys, value in _leaves(read_toml(path), ()):
            name = ".".join(keys)
            if any(fnmatchcase(name, pattern) for pattern in _PATHS):
                several = isinstance(value, list)
                paths = [
                    str(base / str(p)) for p in (value if isinstance(value, list) else [value])
                ]
                value = paths if several else paths[0]
            elif not any(fnmatchcase(name, pattern) for pattern in _PLAIN):
                continue
            arguments += ["--config", f"{'.'.join(map(_toml, keys))}={_toml(value)}"]
    return arguments


def _leaves(content: Table, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    for key, value in content.items():
        if not isinstance(value, dict):
            yield (*keys, key), value
        elif len(keys) < 4:
            yield from _leaves(value, (*keys, key))


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
