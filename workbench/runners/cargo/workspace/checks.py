"""The quality gates that a workspace declares."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from workbench.core.untyped_data import table
from workbench.runners.cargo.workspace.manifest import parse_toml, read_text

Gate = Literal["clippy", "fmt"]


def declared_gates(root: Path, member_folders: Iterable[str]) -> list[Gate]:
    folders = {root, *map(Path, member_folders)}
    gates: list[Gate] = []
    if any(_configures(folder, "clippy") or _has_clippy_lints(folder) for folder in folders):
        gates.append("clippy")
    if any(_configures(folder, "rustfmt") for folder in folders):
        gates.append("fmt")
    return gates


def _configures(folder: Path, program: str) -> bool:
    return any(os.path.isfile(folder / f"{dot}{program}.toml") for dot in ("", "."))


def _has_clippy_lints(folder: Path) -> bool:
    if "clippy" not in (text := read_text(folder / "Cargo.toml")):
        return False
    content = parse_toml(text)
    return bool(table(content, "lints", "clippy") or table(content, "workspace", "lints", "clippy"))
