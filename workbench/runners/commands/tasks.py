"""The scripts and tasks that a folder defines, for each task runner."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from glob import glob
from pathlib import Path
from typing import NamedTuple

from workbench.core.untyped_data import Table, table
from workbench.proof.source_tree import SourceTree
from workbench.runners.commands.package_scripts import package_manager, read_manifest

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
JUSTFILES = ("justfile", "Justfile", ".justfile")
TASK_FILES = (
    *("package.json", *MAKEFILES, *JUSTFILES),
    *("pyproject.toml", "poe_tasks.toml", "hatch.toml", "Pipfile", "pixi.toml"),
)
_SCRIPT_FOLDERS = ("scripts", "script")
_NAME = re.compile(r"[\w.:/-]+")
_CALL = re.compile(
    r"\b(?:make|MAKE|just|npm|pnpm|yarn|bun|run-[sp]|concurrently|poe|task|pdm|hatch|pixi|rye"
    r"|nr|npm_execpath|node(?= --run)"
    r"|ref|composite|sequence|depends[-_]on|deps|chain)\b([^;&|]*)"
)
_VARIABLE = re.compile(r"(?:(?:export|override|alias|define) +)*([\w.-]+)\s*(?:[:?+!]*=|$)")
_INCLUDE = re.compile(r"(?m)^ *(?:[-s]?include|import\??)[ \t]+([^#\n]*)")
_CONDITIONAL = re.compile(r"(?:ifn?eq|ifn?def|else|endif|endef)\b")


class Tasks(NamedTuple):
    """What one task runner can run in one folder."""

    kind: str
    family: str
    """That of the runners which it usually starts. Empty if it serves any language."""
    file: Path
    start: Sequence[str]
    """The words in front of a task's name."""
    definitions: Mapping[str, str]
    """The text of each task, and of each variable as `$NAME`."""
    folder: Path

    def words(self, name: str) -> list[str]:
        """The command that runs a task."""
        if self.kind == "script":
            return _script_call(self.folder, self.file.parent, name, self.definitions.get(name, ""))
        if self.kind == "package.json" and name == "test" and self.start[0] != "bun":
            return [self.start[0], name]
        if self.kind == "hatch" and name == "test" and name not in self.definitions:
            return ["hatch", "test"]
        return [*self.start, name]

    def line(self, name: str) -> str:
        return shlex.join(self.words(name))

    def has(self, name: str) -> bool:
        if self.kind == "hatch" and f"hatch-{name}" in self.definitions:
            return True
        return name in self.definitions and "no test specified" not in self.definitions[name]

    def reached_from(self, name: str) -> dict[str, str]:
        """A task's definition, with those that run around it and those that any of them names."""
        found: dict[str, str] = {}
        around = (f"{when}{gap}{name}" for when in ("pre", "post") for gap in ("", "_"))
        waiting = [*around, f"hatch-{name}", name]
        while waiting:
            if (each := waiting.pop()) in self.definitions and each not in found:
                found[each] = text = self.definitions[each]
                waiting += (f"${word}" for word in _NAME.findall(text))
                for word in self._called_in(text):
                    waiting += [word, word.removeprefix("npm:")]
                    # As in `run-s test:*`.
                    if word.endswith((":", ":.")) and self.kind == "package.json":
                        waiting += (n for n in self.definitions if n.startswith(word.rstrip(".")))
        return found

    def text_from(self, name: str) -> str:
        return "\n".join(self.reached_from(name).values())

    def _called_in(self, text: str) -> Iterator[str]:
        """The words that stand where a task can be named."""
        for line in text.split("\n"):
            if self.kind in ("make", "just") and line[:1].strip():
                yield from _NAME.findall(re.sub(r"^[^:=]*[:=]", "", line))
            elif self.kind not in ("make", "just", "package.json"):
                yield from _NAME.findall(line)[:1]
            for arguments in _CALL.findall(line):
                yield from _NAME.findall(arguments)


def tasks_in(tree: SourceTree, folder: Path) -> list[Tasks]:
    """In the order in which they are preferred."""
    return [each for each in _every_kind(tree, folder) if each.definitions]


def package_tasks(tree: SourceTree, folder: Path) -> Tasks:
    scripts = {name: _text(t) for name, t in table(read_manifest(tree, folder), "scripts").items()}
    start = [package_manager(tree, folder), "run"]
    return Tasks("package.json", "node", folder / "package.json", start, scripts, folder)


def _every_kind(tree: SourceTree, folder: Path) -> Iterator[Tasks]:
    def tasks(kind: str, family: str, file: str, start: str, found: Table) -> Tasks:
        texts = {name: _text(value) for name, value in found.items()}
        return Tasks(kind, family, folder / file, start.split(), texts, folder)

    def toml(name: str) -> Table:
        return tree.toml(folder / name) if tree.lists(folder / name) else {}

    if tree.lists(folder / "package.json"):
        yield package_tasks(tree, folder)
    for kind, names in (("make", MAKEFILES), ("just", JUSTFILES)):
        for name in [each for each in names if tree.lists(folder / each)][:1]:
            yield tasks(kind, "", name, kind, _rules(_with_includes(tree, folder / name), kind))
    tool, manifest = table(toml("pyproject.toml"), "tool"), "pyproject.toml"
    yield tasks("pdm", "python", manifest, "pdm run", table(tool, "pdm", "scripts"))
    yield tasks("poe", "python", manifest, "poe", table(tool, "poe", "tasks"))
    yield tasks("poe", "python", "poe_tasks.toml", "poe", table(toml("poe_tasks.toml"), "tasks"))
    for file, hatch in (("hatch.toml", toml("hatch.toml")), (manifest, table(tool, "hatch"))):
        yield tasks("hatch", "python", file, "hatch run", _hatch_scripts(table(hatch, "envs")))
    yield tasks("pipenv", "python", "Pipfile", "pipenv run", table(toml("Pipfile"), "scripts"))
    for file, pixi in (("pixi.toml", toml("pixi.toml")), (manifest, table(tool, "pixi"))):
        parts = (pixi, *map(table, table(pixi, "feature").values()))
        found = {name: task for part in parts for name, task in table(part, "tasks").items()}
        yield tasks("pixi", "", file, "pixi run", found)
    yield tasks("taskipy", "python", manifest, "task", table(tool, "taskipy", "tasks"))
    yield tasks("rye", "python", manifest, "rye run", table(tool, "rye", "scripts"))
    for name in _SCRIPT_FOLDERS:
        files = (Path(path) for path in tree.below(folder / name))
        scripts = {
            file.stem: tree.text(file)
            for file in files
            if file.parent.name == name and file.suffix in ("", ".sh")
        }
        test = next((n for n in ("test", "test.sh") if tree.lists(folder / name / n)), "test")
        yield tasks("script", "", f"{name}/{test}", "", scripts)


def _text(value: object) -> str:
    if isinstance(value, dict):
        parts = (f"{key} {_text(each)}" for key, each in value.items() if key != "help")
        return "\n".join(" ".join(part.split("\n")) for part in parts)
    return "\n".join(map(_text, value)) if isinstance(value, list) else str(value)


def _hatch_scripts(environments: Table) -> Table:
    """`hatch test` has an environment of its own."""
    scripts = dict(table(environments, "default", "scripts"))
    return scripts | {k: "pytest" for k in environments if k == "hatch-test"}


def _script_call(folder: Path, scripts: Path, name: str, text: str) -> list[str]:
    """A script that is not executable is started as its first line asks."""
    file = next(
        (f for f in (scripts / name, scripts / f"{name}.sh") if f.is_file()), scripts / name
    )
    path = str(file.relative_to(folder))
    if file.is_file() and file.stat().st_mode & 0o100 and text.startswith("#!"):
        return [f"./{path}"]
    first_line = text.partition("\n")[0]
    interpreter = first_line[2:].split() if first_line.startswith("#!") else []
    if interpreter[1:] and interpreter[0].endswith("/env"):
        interpreter = [word for word in interpreter[1:] if word != "-S"]
    return (
        [os.path.basename(interpreter[0]), *interpreter[1:], path] if interpreter else ["sh", path]
    )


def _with_includes(tree: SourceTree, file: Path) -> str:
    """The text of a Makefile or justfile, and of each file that it takes in."""
    texts: dict[Path, str] = {}
    waiting = [file]
    while waiting:
        if (each := waiting.pop(0)) not in texts:
            texts[each] = tree.text(each)
            lines = _INCLUDE.findall(texts[each].replace("\r\n", "\n").replace("\\\n", " "))
            # make looks from the first file's folder, and just from that of the importing one.
            folder = (file if file.name in MAKEFILES else each).parent
            names = (name for line in lines for name in _included_names(line))
            waiting += (found for name in names for found in _files_named(tree, folder, name))
    return "\n".join(texts.values())


def _included_names(line: str) -> list[str]:
    quoted = re.fullmatch(r"""\s*(['"])(.*)\1\s*""", line)
    return [quoted[2]] if quoted else re.sub(r"\$\(wildcard (.*)\)", r"\1", line).split()


def _files_named(tree: SourceTree, folder: Path, name: str) -> Iterator[Path]:
    """A variable in the name may stand for any folder."""
    *variables, pattern = re.split(r"\$.*[)}]/?", name)
    if variables and pattern.strip("*"):
        return (Path(path) for path in tree.paths if fnmatchcase(path, f"*/{pattern}"))
    found = (os.path.normpath(folder / each) for each in glob(pattern, root_dir=folder))
    return map(Path, sorted(filter(tree.lists, found)))


def _rules(text: str, kind: str) -> Table:
    """Each target or variable, with the lines from its name to the next."""
    lines_of: dict[str, list[str]] = {}
    current: list[str] = []
    for line in text.replace("\r\n", "\n").replace("\\\n", " ").split("\n"):
        line = line.partition(" #")[0]
        if line.lstrip().startswith("#"):
            continue
        if line[:1].strip() and not _CONDITIONAL.match(line):
            if variable := _VARIABLE.match(line):
                current = [variable[1] if line.startswith("alias ") else f"${variable[1]}"]
            else:
                head, colon, _ = line.partition(":")
                current = head.lstrip("@").split()[: 1 if kind == "just" else None] if colon else []
        for name in current:
            lines_of.setdefault(name, []).append(line)
    return {name: "\n".join(lines).strip() for name, lines in lines_of.items()}
