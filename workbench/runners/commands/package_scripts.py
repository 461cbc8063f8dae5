"""What a package's manifest says about its tests. No script is run, or taken apart to be run."""

import re
import shlex
from pathlib import Path

from workbench.core.untyped_data import Table, table
from workbench.files.manifests import PROJECT_MANIFESTS
from workbench.languages.javascript.manifests import dependencies
from workbench.proof.command import ShellStep
from workbench.proof.source_tree import SourceTree

PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "pnpm-workspace.yaml": "pnpm",
}
_QUOTED = re.compile(r"""'[^']*'|"[^"$`\\]*\"""")
_SHELL_SYNTAX = re.compile(r"""[|&;<>()$`\\*?\[\]{}~#!"'\n]""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_WATCHING = {"watch", "dev", "-w", "--watch", "--watchAll", "--ui", "--open"}
_MANAGERS_VARIABLE = re.compile(rb"\bnpm_(package|config|lifecycle|execpath|command)|\bINIT_CWD\b")


def read_manifest(tree: SourceTree, folder: Path) -> Table:
    return tree.manifests.settings(str(folder / "package.json"))


def manifest_fault(tree: SourceTree, folder: Path) -> str | None:
    """Why a folder's package.json cannot be read."""
    file = str(folder / "package.json")
    error = None if tree.manifests.settings(file) else tree.manifests.broken.get(file)
    return error and f"{file} does not parse ({error}). Correct it."


def plain_call(tree: SourceTree, folder: Path) -> ShellStep | None:
    """The `test` script, where it is only a runner with fixed arguments and variables."""
    scripts = table(read_manifest(tree, folder), "scripts")
    line = scripts.get("test")
    if not isinstance(line, str) or "pretest" in scripts or "posttest" in scripts:
        return None
    if _SHELL_SYNTAX.search(_QUOTED.sub("", line)):
        return None
    words, env = shlex.split(line), {}
    while words and _ASSIGNMENT.match(words[0]):
        name, _, value = words.pop(0).partition("=")
        env[name] = value
    is_runner = words[:1] in (["vitest"], ["jest"], ["mocha"]) or words[:2] == ["node", "--test"]
    if not is_runner or "PATH" in env or not _WATCHING.isdisjoint(words):
        return None
    return ShellStep(words, env)


def is_plain_call(tree: SourceTree, folder: Path) -> bool:
    """Whether starting the script's runner directly is the same as running the script."""
    if plain_call(tree, folder) is None:
        return False
    for each in tree.upwards(folder):
        settings = (tree.text(each / name) for name in (".npmrc", "pnpm-workspace.yaml"))
        sets_node = any(re.search(r"node-?(options|version)", text, re.I) for text in settings)
        if sets_node or (each / ".pnp.cjs").exists() or (each / ".env.yarn").exists():
            return False
    sources = (p for p in tree.own_files(folder) if p.endswith(PROJECT_MANIFESTS["package.json"]))
    return not any(tree.facts(folder, "npm-variables-1", bool, sources, _needs_manager).values())


def _needs_manager(path: str, source: bytes) -> bool:
    return bool(_MANAGERS_VARIABLE.search(source))


def node_modules_above(folder: Path) -> list[Path]:
    return [
        each / "node_modules"
        for each in (folder, *folder.parents)
        if (each / "node_modules").is_dir()
    ]


def package_manager(tree: SourceTree, folder: Path) -> str:
    """The one that the nearest manifest or lockfile names."""
    for each in tree.upwards(folder):
        named = str(read_manifest(tree, each).get("packageManager")).partition("@")[0]
        locked = (manager for name, manager in _LOCKS.items() if (each / name).exists())
        if manager := named if named in PACKAGE_MANAGERS else next(locked, None):
            return manager
    return "npm"


def install_command(tree: SourceTree, root: Path, package: str) -> str:
    manager = package_manager(tree, root)
    if any(package in dependencies(read_manifest(tree, each)) for each in tree.upwards(root)):
        return f"{manager} install"
    return f"{manager} {'install' if manager == 'npm' else 'add'} -D {package}"
