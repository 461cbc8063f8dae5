"""The checks that a workspace declares."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from workbench.core.untyped_data import table
from workbench.runners.cargo.workspace.manifest import read_toml
from workbench.runners.cargo.workspace.metadata import Package

DeclaredCheck = Literal["clippy", "fmt"]


def declared_checks(root: Path, members: Iterable[Package] = ()) -> list[DeclaredCheck]:
    folders = {root, *(Path(each.folder) for each in members)}

    def is_configured(program: str) -> bool:
        names = (f"{program}.toml", f".{program}.toml")
        return any(os.path.isfile(folder / name) for folder in folders for name in names)

    manifests = (read_toml(folder / "Cargo.toml") for folder in folders)
    lints = (table(part, "lints", "clippy") for m in manifests for part in (m, m.get("workspace")))
    checks: list[DeclaredCheck] = ["clippy"] if is_configured("clippy") or any(lints) else []
    return [*checks, "fmt"] if is_configured("rustfmt") else checks
