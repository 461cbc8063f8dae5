"""The files of a cargo workspace and what they declare, by their paths from its root."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from workbench.core.tool import Context
from workbench.files.changes import changed_paths, contents_at
from workbench.files.digests import combined
from workbench.files.walk import Listing
from workbench.languages.rust.crate_files import CrateFile, crate_files
from workbench.languages.rust.declarations import Declarations, TestItem
from workbench.languages.rust.suites import scan
from workbench.proof.inert import PROSE_SUFFIXES
from workbench.proof.source_tree import MAX_SOURCE_BYTES, SourceTree
from workbench.runners.cargo.workspace.inert_config import config_files
from workbench.runners.cargo.workspace.metadata import Package, Target
from workbench.runners.cargo.workspace.rustup import TOOLCHAIN_FILES

_MENTION = re.compile(
    rb'["=](/?\.\./[\w./*-]{1,200}|[\w./*-]{1,200}\.(?:%b))"' % "|".join(PROSE_SUFFIXES).encode()
)
_FOLDER_MENTION = re.compile(rb'(?:_dir!?|WalkDir::new|join)\(\s*"(?:\./)?(\w[\w./-]{0,200})"')


class CargoSnapshot(SourceTree):
    def __init__(self, context: Context, root: Path) -> None:
        super().__init__(context, root)
        self._declarations: dict[str, Declarations] = {}
        self._packages_read: set[str] = set()

    def build_folders(self, listing: Listing) -> Iterable[str]:
        return (f"{self.root}/target/", *super().build_folders(listing))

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
        if not (self._git and self.has_commit):
            return set()
        changed, lockfile = set(changed_paths(self._git)), self.root / "Cargo.lock"
        if lockfile in changed and not any(contents_at(self._git, "HEAD", [lockfile], 0)):
            changed.remove(lockfile)  # cargo's own doing, in a project that commits none
        marked = (path.parent for path in changed if path.name == ".rustc_info.json")
        built = tuple(f"{folder}/" for folder in (self.root / "target", *marked))
        return {path for path in map(str, changed) if not path.startswith(built)}

    @cached_property
    def has_commit(self) -> bool:
        return bool(self._git and self._git.commit())

    def committed(self, paths: Iterable[str]) -> dict[str, bytes]:
        """What each file held at HEAD. Empty for one that was not there."""
        names = {self.root / path: path for path in paths}
        inside = [path for path in names if ".." not in path.parts]
        git = self._git if inside and self.has_commit else None
        old = dict(contents_at(git, "HEAD", inside, MAX_SOURCE_BYTES)) if git else {}
        return {name: old.get(path) or b"" for path, name in names.items()}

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

    def sources_in(self, folder: str | Path) -> list[str]:
        return self.sources_by_package.get(self.key(str(folder)), [])

    def declarations(self, path: str) -> Declarations | None:
        """A Rust file's tests and links to other files. None when there is no such file."""
        if path not in self._declarations and self.digest(path):
            self._declarations[path] = scan(self.read(self.root / path))
        return self._declarations.get(path)

    def tests_in(self, paths: Iterable[str]) -> list[tuple[str, TestItem]]:
        return [(p, test) for p in paths if (own := self.declarations(p)) for test in own.tests]

    def modules(self, package: Package, start: str, *, guessed: bool = False) -> list[CrateFile]:
        """The files that a target's first file leads to. A package's are cached together."""
        folder = self.key(package.folder)
        if folder not in self._packages_read:
            self._packages_read.add(folder)
            own, kind = map(self.absolute, self.sources_in(package.folder)), combined([folder])
            read = self.facts(
                self.root, f"census-5-{kind}", Declarations, own, lambda _, s: scan(s)
            )
            self._declarations |= {self.key(path): facts for path, facts in read.items()}
        start = self.key(self.absolute(start))
        return crate_files(start, folder, self.files, self.declarations, guessed)

    def modules_by_target(self, *packages: Package) -> dict[Target, list[CrateFile]]:
        return {t: self.modules(each, t.src_path) for each in packages for t in each.targets}

    def cfg_declarations(self, package: Package) -> str:
        """The lines of its manifests and its build script that name cfgs."""
        scripts = (target.src_path for target in package.targets if target.kind == "custom-build")
        texts = map(self.text, (package.manifest_path, f"{self.root}/Cargo.toml", *scripts))
        return "\n".join(line for text in texts for line in text.split("\n") if "cfg" in line)
