"""The snapshot of a cargo workspace."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from workbench.files.walk import Listing
from workbench.proof.inert import PROSE_SUFFIXES
from workbench.proof.source_tree import SourceTree
from workbench.runners.cargo.workspace.changes import uncommitted
from workbench.runners.cargo.workspace.discovery import build_folders
from workbench.runners.cargo.workspace.inert_config import config_files
from workbench.runners.cargo.workspace.rustup import TOOLCHAIN_FILES

_MENTION = re.compile(
    rb'["=](/?\.\./[\w./*-]{1,200}|[\w./*-]{1,200}\.(?:%b))"' % "|".join(PROSE_SUFFIXES).encode()
)
_FOLDER_MENTION = re.compile(rb'(?:_dir!?|WalkDir::new|join)\(\s*"(?:\./)?(\w[\w./-]{0,200})"')


class CargoSnapshot(SourceTree):
    def build_folders(self, listing: Listing) -> Iterable[str]:
        return (os.path.join(self.root, "target", ""), *build_folders(listing))

    def settings(self) -> Iterable[Path]:
        root = self.root
        toolchain = [folder / name for folder in (root, *root.parents) for name in TOOLCHAIN_FILES]
        return [root / "Cargo.toml", root / "Cargo.lock", *toolchain, *config_files(root)]

    def mentions(self, path: str, content: bytes) -> tuple[str, ...]:
        """A Rust file's string literals that look like prose, a file further up, or a folder/."""
        if not path.endswith(".rs"):
            return ()
        folders = (name + b"/" for name in _FOLDER_MENTION.findall(content))
        return tuple(sorted(each.decode() for each in {*_MENTION.findall(content), *folders}))

    def key(self, path: str) -> str:
        return (
            super().key(path) if path.startswith(self._inside) else os.path.relpath(path, self.root)
        )

    @cached_property
    def uncommitted(self) -> set[str]:
        """git's changes, also those outside the workspace, which its crates may read."""
        return set(map(self.absolute, uncommitted(self._context, self.root) or ()))

    @cached_property
    def sources_by_package(self) -> dict[str, list[str]]:
        """Each Rust file under the folder of the nearest manifest, which may be no member's."""
        manifests = (path for path in self.files if os.path.basename(path) == "Cargo.toml")
        folders = set(map(os.path.dirname, manifests))
        owned: dict[str, list[str]] = {}
        for path in sorted(path for path in self.files if path.endswith(".rs")):
            folder = os.path.dirname(path)
            while folder and folder not in folders:
                folder = os.path.dirname(folder)
            owned.setdefault(folder or ".", []).append(path)
        return owned
