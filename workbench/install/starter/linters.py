"""The linters of a project that has no script for them, called as the project calls them."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import yaml

from workbench.commands.programs import LAUNCHER
from workbench.core.process import find_program
from workbench.core.untyped_data import Table, table
from workbench.languages.javascript.manifests import dependencies
from workbench.proof.source_tree import SourceTree
from workbench.runners.commands.tasks import tasks_in

Section = dict[str, list[str]]
"""The commands for each glob."""

PYTHON, TYPESCRIPT, JAVASCRIPT = "*.py", "*.{ts,tsx,mts,cts}", "*.{js,jsx,mjs,cjs}"
_STARTER = rf"(?:{LAUNCHER})*(?:\S*/)?"


class Folder:
    """A manifest's folder. Tools are often set up once, further up."""

    def __init__(self, tree: SourceTree, path: Path) -> None:
        self.tree, self.path = tree, path
        self._around = [each for each in (path, *path.parents) if each.is_relative_to(tree.root)]

    def files(self, *globs: str) -> list[Path]:
        return [file for each in self._around for glob in globs for file in sorted(each.glob(glob))]

    def mentions(self, glob: str, pattern: str) -> bool:
        return any(re.search(pattern, self.tree.text(file)) for file in self.files(glob))

    def settings(self, name: str) -> list[Table]:
        return [self.tree.manifests.settings(str(file)) for file in self.files(name)]

    @cached_property
    def _automation(self) -> str:
        """All that its tasks and its CI run."""
        tasks = (each for folder in self._around for each in tasks_in(self.tree, folder))
        files = self.files(".github/workflows/*.y*ml", ".gitlab-ci.yml", "tox.ini")
        texts = [text for each in tasks for text in each.definitions.values()]
        return "\n".join([*texts, *map(self.tree.text, files)])

    @cached_property
    def _pre_commit(self) -> dict[str, list[str]]:
        """The arguments of each of its pre-commit hooks."""
        try:
            configs = [
                yaml.safe_load(self.tree.text(f)) for f in self.files(".pre-commit-config.yaml")
            ]
            hooks = (hook for each in configs for repo in each["repos"] for hook in repo["hooks"])
            return {hook["id"]: [*map(str, hook.get("args", ()))] for hook in hooks}
        except (yaml.YAMLError, LookupError, TypeError, RecursionError):
            return {}

    def runs(self, call: str) -> bool:
        return call in self._automation or call.replace(" ", "-") in self._pre_commit

    def arguments(self, call: str, usual: str) -> str:
        """The arguments that the project gives a tool, where they hold a flag."""
        own = self._pre_commit.get(call.replace(" ", "-")) or self._pre_commit.get(call.split()[0])
        if own:
            return f"{shlex.join(own)} {usual}".strip()
        line = (
            rf"(?m)(?:^|run:|&&)[\s@-]*{_STARTER}{call} +((?:[\w./=,:* -]* )?--?\w[\w./=,:* -]*)$"
        )
        found = re.search(line, self._automation)
        return found[1].strip() if found and self.path == self._around[-1] else usual

    def python_program(self, name: str) -> str:
        """A hook finds the programs of `.venv` by itself."""
        for lock, manager in (("uv.lock", "uv"), ("poetry.lock", "poetry")):
            if self.files(lock) and find_program(manager) and not self.files(".venv"):
                return f"{manager} run {name}"
        return name


def _python(folder: Folder) -> Section:
    tools = [table(each, "tool") for each in folder.settings("pyproject.toml")]

    def uses(tool: str, *files: str) -> bool:
        is_set_up = folder.files(*files) or any(tool in each for each in tools)
        is_required = folder.mentions("pyproject.toml", rf"""["']{tool}["'\s<>=~!\[]""")
        return bool(is_set_up) or is_required or folder.mentions("setup.cfg", rf"(?m)^\[{tool}\]")

    def files_for(tool: str, key: str) -> str:
        """A type checker that names its own files is not meant for the others, such as tests."""
        in_toml = any(key in table(each, name) for each in tools for name in (tool, f"based{tool}"))
        own = rf"(?m)^\[{tool}\]\s*\n(?:[^\[\n].*\n|\n)*?{key}\s*="
        in_ini = any(folder.mentions(file, own) for file in ("*.ini", "setup.cfg"))
        return "" if in_toml or in_ini else "{files}"

    ruff_settings = [*(table(each, "ruff") for each in tools), *folder.settings("*ruff.toml")]
    formats = folder.runs("ruff format") or any("format" in each for each in ruff_settings)
    ruff, based = uses("ruff", "ruff.toml", ".ruff.toml"), uses("basedpyright")
    steps = [
        (uses("black"), "black", "--quiet {files}"),
        (ruff and formats, "ruff format", "{files}"),
        (ruff, "ruff check", "{files}"),
        (uses("flake8", ".flake8"), "flake8", "{files}"),
        (uses("mypy", "mypy.ini", ".mypy.ini"), "mypy", files_for("mypy", "files")),
        (based, "basedpyright", files_for("pyright", "include")),
        (
            uses("pyright", "pyrightconfig.json") and not based,
            "pyright",
            files_for("pyright", "include"),
        ),
    ]
    calls = ((folder.python_program(c), folder.arguments(c, usual)) for on, c, usual in steps if on)
    return {PYTHON: [" ".join(call).strip() for call in calls]}


def _scripts(folder: Folder) -> Section:
    def uses(package: str, *files: str) -> bool:
        named = ({*each, *dependencies(each)} for each in folder.settings("package.json"))
        return bool(folder.files(*files)) or any(package in names for names in named)

    steps = [
        (uses("@biomejs/biome", "biome.json", "biome.jsonc"), "biome check", "--write {files}"),
        (uses("prettier", ".prettierrc*", "prettier.config.*"), "prettier", "--write {files}"),
        (uses("oxfmt", ".oxfmtrc.json"), "oxfmt", "{files}"),
        (uses("oxlint", ".oxlintrc.json"), "oxlint", "{files}"),
        (uses("eslint", "eslint.config.*", ".eslintrc*"), "eslint", "{files}"),
    ]
    linters = [f"{call} {folder.arguments(call, usual)}" for on, call, usual in steps if on]
    compiler = "vue-tsc" if uses("vue-tsc") else "tsc"
    checks = [f"{compiler} --noEmit{flag}" for flag in _typescript_projects(folder)]
    return {TYPESCRIPT: linters + checks, JAVASCRIPT: linters}


def _typescript_projects(folder: Folder) -> Iterator[str]:
    """The flag for each call of tsc, which follows no reference by itself."""
    for file in folder.files("tsconfig.json")[:1]:
        config = folder.tree.manifests.settings(str(file))
        references = config.get("references")
        if not (references and config.get("files") == [] and not config.get("include")):
            yield ""
        for each in references if isinstance(references, list) else ():
            path = os.path.relpath(file.parent / str(table(each).get("path")), folder.path)
            yield f" -p {shlex.quote(f'./{path}')}"


def _rust(folder: Folder) -> Section:
    formats = folder.files("rustfmt.toml", ".rustfmt.toml") or folder.runs("cargo fmt")
    return {"*.rs": ["cargo fmt"] if formats or folder.runs("rustfmt") else []}


LINTERS_BY_MANIFEST: dict[str, Callable[[Folder], Section]] = {
    **dict.fromkeys(("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"), _python),
    **dict.fromkeys(("ruff.toml", ".ruff.toml", ".flake8", "mypy.ini", "pytest.ini"), _python),
    "package.json": _scripts,
    "Cargo.toml": _rust,
    "go.mod": lambda folder: {"*.go": ["gofmt -w {files}", "go vet ./..."]},
}
