"""The workspace as `cargo metadata` describes it."""

import os
from pathlib import Path

import msgspec

from workbench.core.diagnostics import ToolError
from workbench.core.untyped_data import table
from workbench.runners.cargo.workspace.manifest import read_toml, tables
from workbench.runners.cargo.workspace.programs import Programs

_OWN_KINDS = ("bin", "test", "example", "bench", "custom-build")


class Target(msgspec.Struct, frozen=True):
    name: str
    src_path: str
    kinds: tuple[str, ...] = msgspec.field(name="kind")
    test: bool = False
    doctest: bool = False
    required_features: tuple[str, ...] = msgspec.field(name="required-features", default=())

    @property
    def kind(self) -> str:
        """A library's kinds are its crate types, such as cdylib or proc-macro."""
        return next((kind for kind in self.kinds if kind in _OWN_KINDS), "lib")

    @property
    def crate(self) -> str:
        return self.name.replace("-", "_")

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.crate

    @property
    def selector(self) -> list[str]:
        return ["--lib"] if self.kind == "lib" else [f"--{self.kind}", self.name]


class Dependency(msgspec.Struct, frozen=True):
    name: str
    req: str = "*"
    kind: str | None = None
    rename: str | None = None
    source: str | None = None
    path: str | None = None
    optional: bool = False


class Package(msgspec.Struct, frozen=True):
    id: str
    name: str
    version: str
    manifest_path: str
    edition: str = "2015"
    rust_version: str | None = None
    source: str | None = None
    targets: list[Target] = []
    dependencies: list[Dependency] = []
    features: dict[str, list[str]] = {}

    @property
    def folder(self) -> str:
        return os.path.dirname(self.manifest_path)

    @property
    def library(self) -> Target | None:
        return next((target for target in self.targets if target.kind == "lib"), None)

    def has_harness(self, target: Target) -> bool:
        """Whether libtest runs a target's tests, which only the manifest tells."""
        settings = read_toml(self.manifest_path)
        named = [each for each in tables(settings, target.kind) if each.get("name") == target.name]
        own = [table(settings, "lib")] if target.kind == "lib" else named
        return all(each.get("harness") is not False for each in own)


class Node(msgspec.Struct, frozen=True):
    id: str
    features: list[str] = []


class Resolve(msgspec.Struct, frozen=True):
    nodes: list[Node]


class Metadata(msgspec.Struct, frozen=True):
    packages: list[Package]
    workspace_members: list[str]
    workspace_root: str
    target_directory: str
    workspace_default_members: list[str] | None = None
    resolve: Resolve | None = None

    @property
    def root(self) -> Path:
        return Path(self.workspace_root)

    @property
    def members(self) -> list[Package]:
        ids = set(self.workspace_members)
        return sorted((p for p in self.packages if p.id in ids), key=lambda p: p.name)

    @property
    def default_members(self) -> list[Package]:
        ids = self.workspace_default_members
        return [package for package in self.members if ids is None or package.id in ids]


def read_members(programs: Programs) -> Metadata:
    """Read the members with `--no-deps`, which resolves nothing and never touches Cargo.lock."""
    finished = programs.read("metadata", "--format-version", "1", "--no-deps")
    if finished.exit_code:
        problem = programs.complaint(finished)
        raise ToolError(problem.code, problem.message, path=problem.path, line=problem.line)
    return msgspec.json.decode(finished.stdout, type=Metadata)
