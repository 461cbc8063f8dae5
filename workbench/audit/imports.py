"""Whether an imported package is the language's, the project's own, declared or installed."""

import os
import re
import sys
from pathlib import Path

from workbench.audit.code_rules import Version
from workbench.audit.surroundings import Surroundings


def is_known_package(name: str, version: Version, around: Surroundings) -> bool:
    knows = {"python": _python, "go": _go, "rust": _rust}.get(version.language, _script)
    return knows(name, version, around)


def _python(name: str, version: Version, around: Surroundings) -> bool:
    if name in sys.stdlib_module_names or name.startswith("_") or _is_in_tree(name, around):
        return True
    if name == "pytest":
        return True  # Whatever runs the tests brings it, wherever that is installed.
    from workbench.languages.python.manifests import declares
    from workbench.runners.table import python_package_folders

    tree = around.tree
    if declares(tree.manifests, tree.paths, name):
        return True
    folders = python_package_folders(tree, Path(version.file.path).parent)
    if any(any(each.glob(f"{name}[.-]*")) or (each / name).exists() for each in folders):
        return True
    # A package may have another name than its module, so trust one that is in use.
    imports = re.compile(rb"(?m)^\s*(?:from|import) %b\b" % name.encode())
    texts = (
        old.text if (old := around.earlier.get(path)) else text
        for path, text in around.kin(version)
        if path in around.earlier or path not in around.present
    )
    return any(map(imports.search, texts))


def _script(specifier: str, version: Version, around: Surroundings) -> bool:
    from workbench.languages.javascript import manifests

    name, folder = manifests.package_of(specifier), os.path.dirname(version.file.path)
    if not name or name in (*manifests.NODE_MODULES, "bun", "constants", "inspector", "repl"):
        return True
    packages = manifests.Packages(around.tree.manifests)
    return bool(
        {name, f"@types/{name}"} & {*packages.declared(folder), *packages.local}
        or manifests.installed(folder, name)
        or packages.aliased(folder, specifier)[1]
        or _is_in_tree(name.lstrip("@").partition("/")[0], around)
    )


def _go(path: str, version: Version, around: Surroundings) -> bool:
    manifests = around.tree.manifests
    files = [*manifests.named("go.mod"), *manifests.named("go.work")]
    modules = {word.strip('"') for file in files for word in manifests.text(file).split()}
    return not files or any(f"{path}/".startswith(f"{module}/") for module in modules)


def _rust(name: str, version: Version, around: Surroundings) -> bool:
    if name in ("std", "core", "alloc", "proc_macro", "test") or _is_in_tree(name, around):
        return True
    manifests = around.tree.manifests
    files = manifests.above(os.path.dirname(version.file.path), "Cargo.toml")
    declared = "".join(map(manifests.text, files)).replace("-", "_")
    # A path may also start with a module, or with a name that another `use` brought in.
    binds = re.compile(rb"(?:\bmod |\bas |::|[{,]\s*)%b\b" % name.encode())
    is_bound = any(binds.search(text) for _, text in around.kin(version))
    return not files or name in declared or is_bound


def _is_in_tree(name: str, around: Surroundings) -> bool:
    part = re.compile(rf"(?:^|/){re.escape(name)}(?:/|\.\w+$)")
    return any(map(part.search, around.tree.files))
