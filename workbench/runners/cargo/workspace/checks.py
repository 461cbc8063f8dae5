"""The checks that a workspace declares."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from workbench.core.untyped_data import table
from workbench.runners.cargo.workspace.manifest import parse_toml, read_text

DeclaredCheck = Literal["clippy", "fmt"]


def declared_checks(root: Path, member_folders: Iterable[str]) -> list[DeclaredCheck]:
    folders = {root, *map(Path, member_folders)}
    checks: list[DeclaredCheck] = []
    if any(_configures(folder, "clippy") or _has_clippy_lints(folder) for folder in folders):
        checks.append("clippy")
    if any(_configures(folder, "rustfmt") for folder in folders):
        checks.append("fmt")
    return checks


def _configures(folder: Path, program: str) -> bool:
    return any(os.path.isfile(folder / f"{dot}{program}.toml") for dot in ("", "."))


def _has_clippy_lints(folder: Path) -> bool:
    if "clippy" not in (text := read_text(folder / "Cargo.toml")):
        return False
    content = parse_toml(text)
    return bool(table(content, "lints", "clippy") or table(content, "workspace", "lints", "clippy"))
