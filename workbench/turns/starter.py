"""A first hook config, from the manifests and linters that a project shows. Nothing is run."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from workbench.core.file_io import MAX_CONFIG_BYTES, read_regular
from workbench.core.process import find_program
from workbench.files.walk import walk

Section = dict[str, list[str]]

STARTER_SETTINGS = """\
[tests]
# A turn that changed code is sent back until the tests pass on it.
completion_gate = true

[hooks]
# An agent that removes, skips or weakens a test is sent back once, to undo or explain that.
audit = "block"
"""

_NOT_OWN = {"node_modules", "vendor", "fixtures", "testdata", ".venv", "venv", "target"}
_TYPESCRIPT, _JAVASCRIPT = "*.{ts,tsx,mts,cts}", "*.{js,jsx,mjs,cjs}"


def has_known_project(root: Path) -> bool:
    return bool(_manifests(root))


def starter_config(root: Path) -> dict[str, object]:
    """Flat where all projects agree on their tools, else with a key for each that differs."""
    sections: dict[Path, Section] = {}
    for path in _manifests(root):
        found = _RECIPES[path.name](_Project(root, path.parent))
        sections.setdefault(path.parent, {}).update(found)
    common: Section = {}
    for folder in sorted(sections):
        common |= {g: steps for g, steps in sections[folder].items() if steps and g not in common}
    keyed: dict[Path, Section] = {root: common | sections.get(root, {})}
    for folder in sorted(sections):
        inherited = next(keyed[each] for each in (folder, *folder.parents) if each in keyed)
        if _in_use(own := inherited | sections[folder]) != _in_use(inherited):
            keyed[folder] = own
    if len(keyed) == 1:
        return {"onStop": _in_use(common)} if common else {}
    return {
        "." if folder == root else f"{folder.relative_to(root)}/": {"onStop": _in_use(section)}
        for folder, section in keyed.items()
    }


def _manifests(root: Path) -> list[Path]:
    known = (path for path in map(Path, sorted(walk(root).files)) if path.name in _RECIPES)
    return [path for path in known if _NOT_OWN.isdisjoint(path.relative_to(root).parts)]


def _in_use(section: Section) -> Section:
    return {glob: steps for glob, steps in section.items() if steps}


class _Project:
    """A manifest's folder. Tools are often set up once, further up."""

    def __init__(self, root: Path, folder: Path) -> None:
        self.folder = folder
        self._folders = [each for each in (folder, *folder.parents) if each.is_relative_to(root)]

    def has(self, *globs: str) -> bool:
        return any(any(folder.glob(glob)) for folder in self._folders for glob in globs)

    def mentions(self, manifest: str, pattern: str) -> bool:
        for folder in self._folders:
            try:
                text = read_regular(folder / manifest, MAX_CONFIG_BYTES).decode(errors="replace")
            except OSError:
                continue
            if re.search(pattern, text):
                return True
        return False

    def python_program(self, name: str) -> str:
        if self.has("uv.lock") and find_program("uv"):
            return f"uv run {name}"
        if self.has("poetry.lock") and find_program("poetry"):
            return f"poetry run {name}"
        if os.path.isfile(self.folder / ".venv/bin" / name):
            return f".venv/bin/{name}"
        return f"./.venv/bin/{name}" if (self._folders[-1] / ".venv/bin" / name).is_file() else name


def _python(project: _Project) -> Section:
    def uses(tool: str, *files: str) -> bool:
        named = rf"""\[tool\.{tool}\b|["']{tool}["'\s<>=~!\[]"""
        return project.has(*files) or project.mentions("pyproject.toml", named)

    def files_for(tool: str, key: str) -> str:
        """A type checker that names its own files is not meant for the others, such as tests."""
        names_them = project.mentions(
            "pyproject.toml", rf"(?m)^\[tool\.{tool}\]\s*\n(?:[^\[\n].*\n|\n)*?{key}\s*="
        )
        return "" if names_them else "{files}"

    black, flake8 = uses("black"), uses("flake8", ".flake8")
    ruff = uses("ruff", "ruff.toml", ".ruff.toml") or (not flake8 and bool(find_program("ruff")))
    # A formatter that the project did not choose would rewrite every file that the agent touches.
    steps = [
        (black, "black", "--quiet {files}"),
        (uses("ruff", "ruff.toml", ".ruff.toml") and not black, "ruff", "format {files}"),
        (ruff, "ruff", "check {files}"),
        (flake8, "flake8", "{files}"),
        (uses("mypy", "mypy.ini", ".mypy.ini"), "mypy", files_for("mypy", "files")),
        (uses("pyright", "pyrightconfig.json"), "pyright", files_for("pyright", "include")),
    ]
    return {
        "*.py": [f"{project.python_program(name)} {rest}".strip() for on, name, rest in steps if on]
    }


def _scripts(project: _Project) -> Section:
    def uses(package: str, *files: str) -> bool:
        return project.has(*files) or project.mentions("package.json", f'"{package}"\\s*:')

    steps = [
        (uses("@biomejs/biome", "biome.json", "biome.jsonc"), "biome check --write {files}"),
        (uses("prettier", ".prettierrc*", "prettier.config.*"), "prettier --write {files}"),
        (uses("oxfmt", ".oxfmtrc.json"), "oxfmt {files}"),
        (uses("oxlint", ".oxlintrc.json"), "oxlint {files}"),
        (uses("eslint", "eslint.config.*", ".eslintrc*"), "eslint {files}"),
    ]
    linters = [command for on, command in steps if on]
    compiler = ["tsc --noEmit"] if project.has("tsconfig.json") else []
    return {_TYPESCRIPT: linters + compiler, _JAVASCRIPT: linters}


_RECIPES: dict[str, Callable[[_Project], Section]] = {
    "pyproject.toml": _python,
    "setup.py": _python,
    "setup.cfg": _python,
    "requirements.txt": _python,
    "ruff.toml": _python,
    ".ruff.toml": _python,
    ".flake8": _python,
    "mypy.ini": _python,
    "pytest.ini": _python,
    "conftest.py": _python,
    "package.json": _scripts,
    "Cargo.toml": lambda project: {"*.rs": ["cargo fmt"]},
    "go.mod": lambda project: {"*.go": ["gofmt -w {files}", "go vet ./..."]},
}
