"""Dependencies that a member's sources never name."""

import re
from collections.abc import Iterator

from workbench.proof.findings import Finding
from workbench.runners.cargo.census.orphans import paths_of
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.workspace.manifest import line_of
from workbench.runners.cargo.workspace.metadata import Dependency, Metadata, Package
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

_PLAIN_COMMENT = re.compile(r"^\s*//(?![/!]).*", re.M)


def unused_dependencies(metadata: Metadata, files: CargoSnapshot) -> Iterator[Finding]:
    for package in metadata.members:
        words = _words(package, files)
        forwarded = {
            entry.partition("/")[0].rstrip("?")
            for entries in package.features.values()
            for entry in entries
            if "/" in entry
        }
        unused = {
            each.rename or each.name
            for each in package.dependencies
            if not _is_named(metadata, each, words)
        }
        for name in sorted(unused - forwarded):
            message = (
                f"{package.name} declares `{name}` and never names it in its sources. Remove it, "
                "unless it is there to link a library or to turn on a feature."
            )
            manifest = package.manifest_path
            line = line_of(manifest, f"{name} =") or line_of(manifest, name)
            yield Finding(
                Code.UNUSED_DEPENDENCY, "info", message, manifest, line, package=package.name
            )


def _words(package: Package, files: CargoSnapshot) -> set[str]:
    paths = paths_of(files.modules_by_target(package)).union(files.sources_in(package.folder))
    texts = (_PLAIN_COMMENT.sub("", files.text(files.root / path)) for path in paths)
    return {word for text in texts for word in re.findall(r"\w+", text)}


def _is_named(metadata: Metadata, dependency: Dependency, words: set[str]) -> bool:
    if dependency.rename:
        return dependency.rename.replace("-", "_") in words
    known = [package for package in metadata.packages if package.name == dependency.name]
    if names := {package.library.crate for package in known if package.library}:
        return not names.isdisjoint(words)
    # Unresolved, so its `[lib] name` is unknown: md-5 is `md5`, and rust-ini is `ini`.
    parts = re.split(r"[-_]", dependency.name)
    bare = [part for part in parts if part not in ("rust", "rs")]
    return not words.isdisjoint({"_".join(parts), "".join(parts), "_".join(bare)})
