"""Finding workspaces without starting cargo."""

import os
from collections.abc import Iterable
from pathlib import Path

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.roots import canonical
from workbench.core.tool import Context
from workbench.core.untyped_data import table
from workbench.files.walk import walk
from workbench.proof.inert import TEST_DATA_FOLDERS
from workbench.runners.cargo.workspace.manifest import parse_toml, read_text, strings

MANIFEST = "Cargo.toml"
_FOREIGN_MARKS = ("CACHEDIR.TAG", ".rustc_info.json")


def has_workspace(context: Context) -> bool:
    return any(
        os.path.isfile(root / MANIFEST) or workspaces_below(context, root, root)
        for root in context.roots.own
    )


def nearest_package(path: Path, root: Path) -> Path | None:
    """The closest folder with a manifest, from a path up to the root."""
    folders = (each for each in (path, *path.parents) if each.is_relative_to(root))
    return next((each for each in folders if os.path.isfile(each / MANIFEST)), None)


def workspace_of(package: Path) -> Path:
    """The root of a package's workspace, by cargo's rules."""
    own = parse_toml(read_text(package / MANIFEST))
    if "workspace" in own:
        return package
    named = table(own, "package").get("workspace")
    if isinstance(named, str) and os.path.isfile(package / named / MANIFEST):
        return Path(os.path.realpath(package / named))
    for folder in package.parents:
        text = read_text(folder / MANIFEST)
        content = parse_toml(text)
        if "workspace" in content or (not content and "[workspace]" in text):
            declared = table(content, "workspace")
            listed, excluded = (
                any(package.is_relative_to(folder / entry) for entry in strings(declared, key))
                for key in ("members", "exclude")
            )
            if listed or not excluded:
                return folder
    return package


def packages_below(context: Context, root: Path, folder: Path) -> list[Path]:
    """Folders with a manifest, but for test data, vendored crates and build output."""
    listing = walk(root, folder, cancel=context.cancel)
    built = tuple(f"{os.path.dirname(p)}/" for p in listing.files if p.endswith(_FOREIGN_MARKS))
    found = (Path(p).parent for p in listing.files if p.endswith(f"/{MANIFEST}"))
    return sorted(
        package
        for package in found
        if not f"{package}/".startswith(built)
        and not TEST_DATA_FOLDERS.intersection(package.relative_to(folder).parts)
        and "node_modules" not in package.relative_to(folder).parts
        and not os.path.exists(package / ".cargo-checksum.json")
    )


def workspaces_below(context: Context, root: Path, folder: Path) -> list[Path]:
    """The roots of the workspaces in a folder, outermost first."""
    roots = {workspace_of(package) for package in packages_below(context, root, folder)}
    return sorted(roots, key=lambda each: (len(each.parts), each))


def locate(context: Context, path: str | None, hints: Iterable[str] = ()) -> Path:
    """The package or workspace that a tool's `path` means. Files named as `hints` break a tie."""
    scope = context.roots.resolve(path, own_only=True)
    if package := nearest_package(scope.path, scope.root):
        return package
    every = set(workspaces_below(context, scope.root, scope.path))
    below = sorted(each for each in every if every.isdisjoint(each.parents))
    named = [canonical(hint, context.roots.cwd) for hint in hints]
    below = [each for each in below if any(file.is_relative_to(each) for file in named)] or below
    if len(below) == 1:
        return below[0]
    if below:
        names = [os.path.relpath(each, context.roots.cwd) for each in below[:20]]
        message = (
            f"{scope.path} holds {len(below)} cargo workspaces. "
            f"Pass one as `path`: {', '.join(names)}."
        )
        raise ToolError(Fault.INVALID_ARGUMENT, message, suggestions=names)
    message = (
        f"There is no {MANIFEST} at, below or above {scope.path} within the root {scope.root}. "
        "Pass the `path` of a cargo workspace, or start workbench in one."
    )
    raise ToolError(Fault.PATH_NOT_FOUND, message, path=str(scope.path))
