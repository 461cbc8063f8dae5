"""Finding a Python project's own interpreter, without starting uv, Poetry or Python."""

import base64
import hashlib
import os
import re
import shlex
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from workbench.core.process import find_program
from workbench.core.untyped_data import Table, table
from workbench.proof.harness import Toolchain
from workbench.proof.source_tree import SourceTree

_ENVIRONMENT_FOLDERS = (".venv", "venv", "env", ".env")


def read_toml(tree: SourceTree, path: Path) -> Table:
    """Empty when it is broken: the runner words that fault better."""
    try:
        return tomllib.loads(tree.text(path))
    except (ValueError, RecursionError):
        return {}


def own_environment(folder: Path) -> Path | None:
    names = (
        os.environ.get("UV_PROJECT_ENVIRONMENT", "") if (folder / "uv.lock").exists() else "",
        *_ENVIRONMENT_FOLDERS,
    )
    return next((folder / name for name in names if name and _python_in(folder / name)), None)


def _python_in(environment: Path) -> str | None:
    python = environment / "bin" / "python"
    return str(python) if os.path.lexists(python) else None


def python_toolchain(tree: SourceTree, root: Path) -> Toolchain:
    folders = list(tree.upwards(root))
    managers = {"uv.lock": "uv sync", "poetry.lock": "poetry install"}
    sync = next((managers[name] for f in folders for name in managers if (f / name).exists()), None)
    if not sync and any(_is_poetrys(read_toml(tree, f / "pyproject.toml")) for f in folders):
        sync = "poetry install" if _python_of_pytest() is None else None
    own = (each for f in folders for each in (own_environment(f), *_poetry_environments(tree, f)))
    active = (os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX"))
    python = next((_python_in(each) for each in own if each), None)
    if python is None:
        usable = (Path(each) for each in active if each and os.path.isabs(each))
        python = next(
            (_python_in(e) for e in usable if any(e.glob("lib/*/site-packages/*pytest*"))), None
        )
    if python is None and not sync:
        python = _python_of_pytest() or find_program("python3") or find_program("python")
    if python is None or not os.path.exists(python):
        remedy = sync or "python3 -m venv .venv && .venv/bin/pip install pytest"
        return Toolchain(
            "", missing=f"{root.name} has no Python environment that works. Run `{remedy}`."
        )
    packages = sorted(map(str, Path(python).parent.parent.glob("lib/python*/site-packages")))
    return Toolchain(python, [python, *packages])


def missing_pytest(tree: SourceTree, root: Path, python: str) -> str:
    return f"pytest is not installed for {root.name}. Run `{_install_command(tree, root, python)}`."


def _install_command(tree: SourceTree, root: Path, python: str) -> str:
    for folder in tree.upwards(root):
        if (folder / "uv.lock").exists():
            return (
                "uv sync" if '"pytest"' in tree.text(folder / "uv.lock") else "uv add --dev pytest"
            )
        if (folder / "poetry.lock").exists():
            is_locked = '"pytest"' in tree.text(folder / "poetry.lock")
            return "poetry install" if is_locked else "poetry add --group dev pytest"
    if "\nuv = " in tree.text(Path(python).parent.parent / "pyvenv.cfg"):
        return f"uv pip install --python {shlex.quote(python)} pytest"
    return f"{shlex.quote(python)} -m pip install pytest"


def _python_of_pytest() -> str | None:
    if (script := find_program("pytest")) is None:
        return None
    with open(script, "rb") as file:
        named = re.match(rb"#!(/\S*python[\d.]*)\s", file.readline(4096))
    return os.fsdecode(named[1]) if named else _python_in(Path(script).parent.parent)


def _is_poetrys(manifest: Table) -> bool:
    backend = str(table(manifest, "build-system").get("build-backend"))
    return bool(table(manifest, "tool", "poetry")) or backend.startswith("poetry")


def _poetry_store(tree: SourceTree, folder: Path) -> Path:
    """A variable beats the project's poetry.toml, which beats the user's config."""
    caches, configs = "~/Library/Caches", "~/Library/Application Support"
    if sys.platform != "darwin":
        caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
        configs = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    config = Path(os.environ.get("POETRY_CONFIG_DIR") or f"{configs}/pypoetry").expanduser()
    cache, store = f"{caches}/pypoetry", "{cache-dir}/virtualenvs"
    for settings in (
        read_toml(tree, config / "config.toml"),
        read_toml(tree, folder / "poetry.toml"),
    ):
        cache = str(settings.get("cache-dir", cache))
        store = str(table(settings, "virtualenvs").get("path", store))
    cache = os.environ.get("POETRY_CACHE_DIR") or cache
    store = os.environ.get("POETRY_VIRTUALENVS_PATH") or store
    return folder / os.path.expanduser(store.replace("{cache-dir}", cache))


def _poetry_environments(tree: SourceTree, folder: Path) -> Iterator[Path]:
    """Poetry names an environment after the project and a hash of its folder."""
    manifest = read_toml(tree, folder / "pyproject.toml")
    poetry = table(manifest, "tool", "poetry")
    if not (_is_poetrys(manifest) or (folder / "poetry.lock").exists()):
        return
    name = str(table(manifest, "project").get("name") or poetry.get("name") or "non-package-mode")
    name = re.sub(r'[ $`!*@"\\\r\n\t]', "_", re.sub(r"[-_.]+", "-", name).lower())[:42]
    digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(folder)).digest()).decode()[:8]
    store = _poetry_store(tree, folder)
    chosen = table(read_toml(tree, store / "envs.toml"), f"{name}-{digest}").get("minor", "*")
    yield from filter(_python_in, sorted(store.glob(f"{name}-{digest}-py{chosen}"), reverse=True))
