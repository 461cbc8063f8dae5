"""Finding a Python project's own interpreter, without starting it or its manager."""

import base64
import hashlib
import os
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from workbench.core.process import find_program
from workbench.core.untyped_data import Table, table
from workbench.proof.harness import Environment, Toolchain
from workbench.proof.source_tree import SourceTree

_ENVIRONMENT_FOLDERS = (".venv", "venv", "env", ".env")
_LOCKS = {"uv.lock": "uv sync", "poetry.lock": "poetry install", "pixi.lock": "pixi install"}
_MANAGED = {
    "pdm.lock": "pdm install",
    "pixi.toml": "pixi install",
    "Pipfile": "pipenv install --dev",
    "environment.yml": "conda env create",
}


def own_environment(folder: Path) -> Path | None:
    names = (
        os.environ.get("UV_PROJECT_ENVIRONMENT", "") if (folder / "uv.lock").exists() else "",
        *_ENVIRONMENT_FOLDERS,
    )
    return next((folder / name for name in names if name and _python_in(folder / name)), None)


def _python_in(environment: Path) -> str | None:
    python = environment / "bin" / "python"
    return str(python) if os.path.lexists(python) else None


def activated(environment: Path | None) -> Environment:
    if environment is None:
        return Environment()
    is_condas = (environment / "conda-meta").is_dir()
    name = "CONDA_PREFIX" if is_condas else "VIRTUAL_ENV"
    return Environment([str(environment / "bin")], {name: str(environment)})


def environment_of(tree: SourceTree, root: Path) -> Path | None:
    """The project's own, or else the active one if the tests can run in it."""
    for folder in tree.upwards(root):
        for each in (own_environment(folder), *_managed_environments(tree, folder)):
            if each and _python_in(each):
                return each
    active = (os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX"))
    usable = (Path(each) for each in active if each and os.path.isabs(each))
    runners = ("*pytest*", *(["django"] if tree.lists(root / "manage.py") else []))
    return next(
        (e for e in usable if _python_in(e) and any(installed(e, r) for r in runners)), None
    )


def installed(environment: Path, pattern: str) -> list[Path]:
    return sorted(environment.glob(f"lib/*/site-packages/{pattern}"))


def python_toolchain(tree: SourceTree, root: Path, *, for_pytest: bool = True) -> Toolchain:
    environment, sync = environment_of(tree, root), _sync_command(tree, root)
    python = _python_in(environment) if environment else None
    if python is None and not sync:
        python = _python_of_pytest() if for_pytest else None
        python = python or find_program("python3") or find_program("python")
    if python is None or not os.path.exists(python):
        remedy = sync or "python3 -m venv .venv && .venv/bin/pip install pytest"
        return Toolchain(
            "", missing=f"{root.name} has no Python environment that works. Run `{remedy}`."
        )
    packages = sorted(map(str, Path(python).parent.parent.glob("lib/python*/site-packages")))
    return Toolchain(python, [python, *packages])


def _sync_command(tree: SourceTree, root: Path) -> str | None:
    """What makes the environment of a project that leaves that to a manager."""
    folders = list(tree.upwards(root))
    if locked := [_LOCKS[name] for f in folders for name in _LOCKS if (f / name).exists()]:
        return locked[0]
    for folder in folders if _python_of_pytest() is None else ():
        manifest = tree.toml(folder / "pyproject.toml")
        if _is_poetrys(manifest):
            return "poetry install"
        if table(manifest, "tool", "hatch", "envs") or (folder / "hatch.toml").exists():
            return "hatch env create"
        if named := [_MANAGED[name] for name in _MANAGED if (folder / name).exists()]:
            return named[0]
    return None


def _managed_environments(tree: SourceTree, folder: Path) -> Iterator[Path]:
    """Where Poetry, pixi, PDM, Pipenv, Hatch and conda keep a folder's environment."""
    yield from _poetry_environments(tree, folder)
    yield from (folder / ".pixi/envs" / name for name in ("test", "dev", "default"))
    if chosen := tree.text(folder / ".pdm-python").strip():
        yield (folder / chosen).parent.parent
    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser()
    if (folder / "Pipfile").exists():
        store = Path(os.environ.get("WORKON_HOME") or data / "virtualenvs").expanduser()
        marks = sorted(store.glob("*/.project"))
        yield from (mark.parent for mark in marks if tree.text(mark).strip() == str(folder))
    if (folder / "pyproject.toml").exists():
        home = (
            Path("~/Library/Application Support").expanduser() if sys.platform == "darwin" else data
        )
        store = Path(os.environ.get("HATCH_DATA_DIR") or home / "hatch") / "env/virtual"
        found = sorted(store.glob(f"*/{_folder_hash(folder)}/*"))
        yield from sorted(found, key=lambda each: not installed(each, "pytest"))
    for file in ("environment.yml", "environment.yaml"):
        if named := re.search(r"""(?m)^name: *["']?([\w.-]+)""", tree.text(folder / file)):
            known = tree.text(Path("~/.conda/environments.txt").expanduser()).splitlines()
            yield from (Path(each) for each in known if Path(each).name == named[1])


def _folder_hash(folder: Path) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(folder)).digest()).decode()[:8]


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
        if (folder / "pixi.lock").exists():
            return "pixi add pytest"
        if (folder / "Pipfile").exists():
            return "pipenv install --dev pytest"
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
    for settings in (tree.toml(config / "config.toml"), tree.toml(folder / "poetry.toml")):
        cache = str(settings.get("cache-dir", cache))
        store = str(table(settings, "virtualenvs").get("path", store))
    cache = os.environ.get("POETRY_CACHE_DIR") or cache
    store = os.environ.get("POETRY_VIRTUALENVS_PATH") or store
    return folder / os.path.expanduser(store.replace("{cache-dir}", cache))


def _poetry_environments(tree: SourceTree, folder: Path) -> Iterator[Path]:
    """Poetry names an environment after the project and a hash of its folder."""
    manifest = tree.toml(folder / "pyproject.toml")
    poetry = table(manifest, "tool", "poetry")
    if not (_is_poetrys(manifest) or (folder / "poetry.lock").exists()):
        return
    name = str(table(manifest, "project").get("name") or poetry.get("name") or "non-package-mode")
    name = re.sub(r'[ $`!*@"\\\r\n\t]', "_", re.sub(r"[-_.]+", "-", name).lower())[:42]
    digest, store = _folder_hash(folder), _poetry_store(tree, folder)
    chosen = table(tree.toml(store / "envs.toml"), f"{name}-{digest}").get("minor", "*")
    yield from filter(_python_in, sorted(store.glob(f"{name}-{digest}-py{chosen}"), reverse=True))
