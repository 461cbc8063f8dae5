"""Parsing edit-hooks.json. Every fault names the file, the line and the key."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple, NoReturn, TypeVar

from workbench.core.diagnostics import Diagnostic, Fault, ToolError, unknown_name
from workbench.core.text import is_utf8
from workbench.journal.records import HookName

HOOK_NAMES: tuple[HookName, ...] = ("onEdit", "onStop")
MAX_ALTERNATIVES = 256
MAX_WARNINGS = 10

T = TypeVar("T")
Keys = tuple[str, ...]
ByGlob = list[tuple[list[str], T]]
"""In the file's order: a glob with its braces spelt out, and what it leads to."""
Commands = tuple[str, ...]
Workspace = ByGlob[str | Literal[False]]
"""The manifest that groups a file, or False for no grouping."""


class Settings(NamedTuple):
    """What one subtree runs. A section that is absent is inherited from the global config."""

    sections: dict[HookName, ByGlob[Commands]]
    workspace: Workspace | None = None


class HookConfig(NamedTuple):
    path: Path
    subtrees: dict[PurePosixPath, Settings]
    warnings: list[Diagnostic]

    def settings_for(self, relative: PurePosixPath) -> Settings:
        prefixes = (relative, *relative.parents)
        return next((self.subtrees[p] for p in prefixes if p in self.subtrees), Settings({}))


def first_match(choices: ByGlob[T], name: str) -> T | None:
    for globs, value in choices:
        if any(name == glob or fnmatchcase(name, glob) for glob in globs):
            return value
    return None


@lru_cache(maxsize=32)
def parse_config(path: Path, text: str) -> HookConfig:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        message = (
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            "Correct it there; JSON allows no comments and no trailing commas."
        )
        raise ToolError(Fault.INVALID_CONFIG, message, path=str(path), line=error.lineno) from None
    except (ValueError, RecursionError):
        message = f"{path} holds a number too long or a nesting too deep to read. Remove it."
        raise ToolError(Fault.INVALID_CONFIG, message, path=str(path), line=1) from None
    reader = _Reader(path, text)
    return HookConfig(path, reader.subtrees(document), reader.warnings)


class _Reader:
    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._text = text
        self.warnings: list[Diagnostic] = []

    def subtrees(self, document: object) -> dict[PurePosixPath, Settings]:
        if not isinstance(document, dict):
            self._fail((), 'Expected an object, such as {"onStop": {"*.py": "ruff check"}}.')
        document.pop("$schema", None)
        for keys, times in Counter(trail for trail, _ in _trails(self._text)).items():
            if times > 1:
                self._warn(
                    keys, "This key is repeated, and only its last value counts. Merge them."
                )
        if not any(key == "." or "/" in key for key in document):
            return {PurePosixPath(): self._settings((), document)}
        subtrees = {}
        for key, value in document.items():
            if key in HOOK_NAMES:
                self._fail((key,), 'The other keys are paths, so move this one under ".".')
            if "*" in key:
                self._warn((key,), "A path key is no glob, so this matches nothing. Name a folder.")
            prefix = PurePosixPath(posixpath.normpath(key.lstrip("/")))
            subtrees[prefix] = self._settings((key,), value)
        return subtrees

    def _settings(self, keys: Keys, table: object) -> Settings:
        if table is False:
            return Settings({name: [] for name in HOOK_NAMES})
        if not isinstance(table, dict):
            self._fail(keys, "Expected an object with onEdit or onStop, or false.")
        for key in table:
            if key not in (known := (*HOOK_NAMES, "workspace")):
                self._fail((*keys, key), unknown_name("key", key, known))
        sections = {n: self._section((*keys, n), table[n]) for n in HOOK_NAMES if n in table}
        if "workspace" not in table:
            return Settings(sections)
        return Settings(sections, self._workspace((*keys, "workspace"), table["workspace"]))

    def _section(self, keys: Keys, table: object) -> ByGlob[Commands]:
        if table is False:
            return []
        if not isinstance(table, dict):
            self._fail(keys, "Expected an object from glob to command, or false.")
        return [
            (self._globs((*keys, g)), self._commands((*keys, g), value))
            for g, value in table.items()
        ]

    def _commands(self, keys: Keys, value: object) -> Commands:
        listed = [] if value is False else value if isinstance(value, list) else [value]
        steps = [step for step in listed if isinstance(step, str)]
        if steps != listed:
            self._fail(keys, "Expected a command, an array of commands, or false.")
        if not all(is_utf8(step) and "\0" not in step for step in steps):
            self._fail(keys, "The command holds a character that no shell takes. Remove it.")
        return tuple(step.strip() for step in steps if step.strip())

    def _workspace(self, keys: Keys, value: object) -> Workspace:
        if not isinstance(value, dict):
            return [(["*"], self._manifest(keys, value))]
        return [
            (self._globs((*keys, glob)), self._manifest((*keys, glob), name))
            for glob, name in value.items()
        ]

    def _manifest(self, keys: Keys, value: object) -> str | Literal[False]:
        if value is False:
            return False
        if not (isinstance(value, str) and value):
            self._fail(keys, 'Expected a manifest\'s name, such as "pyproject.toml", or false.')
        return value

    def _globs(self, keys: Keys) -> list[str]:
        if "/" in keys[-1]:
            self._warn(keys, "Globs match a file's base name, so this never does. Use a path key.")
        glob = keys[-1]
        if "{" not in glob:
            return [glob]
        import bracex

        try:
            # A shell would keep the braces of `{py}`, which here is a list of one.
            glob = re.sub(r"\{([^{},]*)\}", r"\1", glob)
            return bracex.expand(glob, keep_escapes=True, limit=MAX_ALTERNATIVES)
        except (bracex.ExpansionLimitException, RecursionError):
            self._fail(keys, f"The braces give over {MAX_ALTERNATIVES} globs. Write fewer.")

    def _warn(self, keys: Keys, problem: str) -> None:
        if len(self.warnings) < MAX_WARNINGS:
            message, line = self._placed(keys, problem)
            code = Fault.INVALID_CONFIG.value
            self.warnings.append(Diagnostic(code, "warning", message, str(self._path), line))

    def _fail(self, keys: Keys, problem: str) -> NoReturn:
        message, line = self._placed(keys, problem)
        raise ToolError(Fault.INVALID_CONFIG, message, path=str(self._path), line=line)

    def _placed(self, keys: Keys, problem: str) -> tuple[str, int]:
        line = self._text.count("\n", 0, dict(_trails(self._text)).get(keys, 0)) + 1
        trail = " > ".join(json.dumps(key[:80]) for key in keys) or "the top level"
        return f"{self._path}, line {line}, at {trail}: {problem}", line


def _trails(text: str) -> Iterator[tuple[Keys, int]]:
    """Each key of valid JSON, with the keys that lead to it and where it is spelt."""
    trail: list[str] = []
    for token in re.finditer(r'("(?>(?:[^"\\]|\\.)*)")(\s*:)?|[{}]', text):
        if token[0] == "{":
            trail.append("")
        elif token[0] == "}":
            trail.pop()
        elif token[2]:
            trail[-1] = json.loads(token[1])
            yield tuple(trail), token.start()
