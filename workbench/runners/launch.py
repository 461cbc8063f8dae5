"""Starting a runner from the project's own test script, and following what it reports."""

import glob
import json
import os
import re
import shlex
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from workbench.core import process
from workbench.core.capture import LineSplitter
from workbench.core.tool import Context

MAX_EVENT_BYTES = 256 * 1024 * 1024
FOLLOW_SECONDS = 0.2

_WORD = re.compile(
    r"""&&|\|\||\d?>&?\S*|[;|&\n]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;|&>])+""", re.S
)
_SEPARATORS = ("&&", "||", ";", "|", "&", "\n")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.S)
_VARIABLE = re.compile(r"\$(?:(\w+|[@*])|\{(\w+)(?::?-([^}]*))?\})")
_SETS_VARIABLES = ("export", "env", "cross-env", "exec")

Event = dict[str, Any]


class ShellStep(NamedTuple):
    """One simple command of a script, with the variables that are set for it."""

    words: Sequence[str] = ()
    env: Mapping[str, str] = {}


def script_steps(script: str, folder: Path) -> Iterator[ShellStep]:
    """Quotes, variables and globs are resolved as a shell would. Nothing is run."""
    exported: dict[str, str] = {}
    words: list[str] = []
    env: dict[str, str] = {}
    is_redirected = False
    for raw in (*_WORD.findall(script.replace("\\\n", " ")), ";"):
        if raw in _SEPARATORS:
            if words:
                yield ShellStep(words, exported | env)
            else:
                exported |= env
            words, env, is_redirected = [], {}, False
        elif is_redirected or raw.startswith("#") or re.match(r"\d?>", raw):
            is_redirected = True
        else:
            word = _expanded(raw, {**os.environ, **exported})
            if not words and (assignment := _ASSIGNMENT.fullmatch(word)):
                env[assignment[1]] = assignment[2]
            elif word == raw and glob.has_magic(word):
                words += sorted(glob.glob(word, root_dir=folder)) or [word]
            elif word and (words or word not in _SETS_VARIABLES):
                words.append(word)


def _expanded(raw: str, variables: Mapping[str, str]) -> str:
    try:
        word = "".join(shlex.split(raw))
    except ValueError:
        word = raw
    if "'" in raw or "\\$" in raw:
        return word
    return _VARIABLE.sub(lambda m: variables.get(m[1] or m[2]) or m[3] or "", word)


def make_recipe(makefile: str) -> str:
    """The lines of the `test` target that make itself would leave as they are."""
    recipe = re.search(r"^test\s*:.*\n((?:\t.*\n?)*)", makefile.replace("\r\n", "\n"), re.M)
    lines = recipe[1].replace("\\\n", " ").split("\n") if recipe else []
    return "\n".join(line.lstrip("\t@-+") for line in lines if "$" not in line)


def without_paths(arguments: Sequence[str], root: Path) -> list[str]:
    """For a run that names its own files."""

    def is_path(previous: str, word: str) -> bool:
        is_value = previous in ("-c", "-k", "-m", "-r", "-t") or (
            previous.startswith("--") and "=" not in previous
        )
        return not is_value and os.path.exists(root / word.partition("::")[0])

    return [
        word
        for previous, word in zip(["", *arguments], arguments, strict=False)
        if not is_path(previous, word)
    ]


def typed(context: Context, root: Path, step: ShellStep) -> str:
    """A command as a person would type it in the current folder."""
    variables = [f"{name}={shlex.quote(value)}" for name, value in step.env.items()]
    program, *arguments = step.words
    if os.path.isabs(program) and process.find_program(os.path.basename(program)) == program:
        program = os.path.basename(program)
    elif program.startswith(f"{context.roots.project}/"):
        program = os.path.relpath(program, root)
    line = " ".join([*variables, shlex.join([program, *arguments])])
    if root == context.roots.cwd:
        return line
    return f"(cd {shlex.quote(os.path.relpath(root, context.roots.cwd))} && {line})"


def start(
    context: Context,
    root: Path,
    step: ShellStep,
    timeout: float,
    on_lines: process.LineHandler | None = None,
) -> process.Finished:
    program, *arguments = step.words
    if "/" not in program and "PATH" in step.env:
        found = (os.path.join(folder, program) for folder in step.env["PATH"].split(os.pathsep))
        program = next((path for path in found if os.path.isfile(path)), program)
    return process.run(
        [program, *arguments],
        cwd=root,
        env=step.env,
        timeout=timeout,
        cancel=context.cancel,
        merge_stderr=True,
        on_lines=on_lines,
        dies_with_us=True,
    )


def path_with(step: ShellStep, *folders: str | Path) -> str:
    return os.pathsep.join([*map(str, folders), step.env.get("PATH", os.environ.get("PATH", ""))])


@contextmanager
def following(on_events: Callable[[list[Event]], None]) -> Iterator[Path]:
    """A scratch folder. The lines of its `.jsonl` files are handed over as they come."""
    with TemporaryDirectory(prefix="workbench-") as name:
        folder, done = Path(name), threading.Event()
        positions: dict[Path, tuple[int, LineSplitter]] = {}

        def read_new() -> None:
            events: list[Event] = []
            for path in sorted(folder.glob("*.jsonl")):
                offset, lines = positions.get(path) or (0, LineSplitter(MAX_EVENT_BYTES))
                with path.open("rb") as file:
                    file.seek(offset)
                    chunk = file.read()
                positions[path] = offset + len(chunk), lines
                for line in lines.feed(chunk):
                    with suppress(ValueError):
                        events.append(json.loads(line))
            if events:
                on_events(events)

        def follow() -> None:
            while not done.wait(FOLLOW_SECONDS):
                read_new()

        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield folder
        finally:
            done.set()
            follower.join()
        read_new()
