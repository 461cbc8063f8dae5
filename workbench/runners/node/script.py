"""What a package's `test` script says about running Vitest or Jest."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from workbench.core.json_comments import parse_commented_json
from workbench.core.untyped_data import Table, table
from workbench.proof.source_tree import SourceTree
from workbench.runners.launch import ShellStep, script_steps

MAX_SCRIPT_DEPTH = 5

_PROGRAMS = {"vitest": "vitest", "vitest.mjs": "vitest", "jest": "jest", "jest.js": "jest"}
_JEST_WRAPPERS = ("react-scripts", "craco", "react-app-rewired")
_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_MANAGER_WORDS = frozenset(
    {*_MANAGERS, "npx", "bunx", "exec", "run", "--", "--no-install", "-s", "--silent"}
)
_RUN_SEVERAL = ("run-s", "run-p", "npm-run-all", "npm-run-all2")
_WATCHING = ("watch", "dev", "--watch", "--watchAll", "--ui", "--open")
_BY_HISTORY = ("--changed", "--onlyChanged", "--onlyFailures", "--lastCommit")
"""These would leave out tests that a change broke."""


class TestScript(NamedTuple):
    runner: str
    step: ShellStep
    skipped: Sequence[str] = ()
    """The script's other commands."""


def read_manifest(tree: SourceTree, folder: Path) -> Table:
    try:
        return table(parse_commented_json(tree.read(folder / "package.json")))
    except ValueError:
        return {}


def own_scripts(manifest: Table, folder: Path) -> list[TestScript]:
    """For each runner, the first command of the `test` script that starts it."""
    scripts = table(manifest, "scripts")
    steps = list(_expanded(scripts, "test", folder, ShellStep(), 0))
    if any(step.words[0] == "cd" for step in steps):
        return []
    calls = [(step, _runner_call(step)) for step in steps]
    found: dict[str, TestScript] = {}
    for step, call in calls:
        if call and call.runner not in found:
            others = (
                s for s, c in calls if s is not step and (c is None or c.runner == call.runner)
            )
            found[call.runner] = call._replace(skipped=[" ".join(each.words) for each in others])
    return list(found.values())


def _expanded(
    scripts: Table, name: str, folder: Path, outer: ShellStep, depth: int
) -> Iterator[ShellStep]:
    """The commands of a script, with those of the scripts that it runs."""
    text = "\n".join(s for key in (f"pre{name}", name) if isinstance(s := scripts.get(key), str))
    steps = list(script_steps(text, folder))
    for step in steps:
        words = [*step.words, *(outer.words if step is steps[-1] else ())]
        env = {**outer.env, **step.env}
        inner, *rest = [word for word in words if word not in _MANAGER_WORDS] or [""]
        spreads = any(
            word.startswith(("--workspace", "--filter", "--prefix", "-ws")) for word in rest
        )
        if words[0] in _MANAGERS and inner in scripts and depth < MAX_SCRIPT_DEPTH and not spreads:
            yield from _expanded(scripts, inner, folder, ShellStep(rest, env), depth + 1)
        elif depth < MAX_SCRIPT_DEPTH and (several := _several(scripts, inner, rest)):
            for each in several:
                yield from _expanded(scripts, each, folder, ShellStep([], env), depth + 1)
        else:
            yield ShellStep(words, env)


def _several(scripts: Table, program: str, arguments: Sequence[str]) -> list[str]:
    """The scripts that `run-s test:*` or `pnpm run "/^test:.*/"` stands for."""
    if program in _RUN_SEVERAL:
        return [name for each in arguments for name in scripts if fnmatchcase(name, each)]
    # Only the plainest patterns, since matching any other could take for ever.
    prefix = re.fullmatch(r"/\^([\w:-]+)(?:\.[*+])?/", program)
    return [name for name in scripts if prefix and name.startswith(prefix[1])]


def _runner_call(step: ShellStep) -> TestScript | None:
    words = [word for word in step.words if word not in (*_WATCHING, *_BY_HISTORY)]
    for position, word in enumerate(words):
        is_wrapper = word in _JEST_WRAPPERS and words[position + 1 : position + 2] == ["test"]
        if runner := "jest" if is_wrapper else _PROGRAMS.get(os.path.basename(word)):
            # A package manager in front would download a runner that is missing.
            if _MANAGER_WORDS.issuperset(words[:position]):
                words = words[position:]
            elif words[0] in (*_MANAGERS, "echo"):
                return None
            return TestScript(runner, ShellStep(words, step.env))
    return None


def node_modules_above(folder: Path) -> list[Path]:
    return [
        each / "node_modules"
        for each in (folder, *folder.parents)
        if (each / "node_modules").is_dir()
    ]


def install_command(tree: SourceTree, root: Path, package: str) -> str:
    locks = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
    folders = list(tree.upwards(root))
    manager = next((locks[name] for f in folders for name in locks if (f / name).exists()), "npm")
    if any(f'"{package}":' in tree.text(folder / "package.json") for folder in folders):
        return f"{manager} install"
    return f"{manager} {'install' if manager == 'npm' else 'add'} -D {package}"
