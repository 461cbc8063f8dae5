"""The place and the message in what a failing test printed."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.proof.assessment import beginning
from workbench.runners.cargo.output.frames import project_path

MAX_LINES = 20

_PANIC = re.compile(
    r"^thread '.*?'(?: \(\d+\))? panicked at (?:'(.*)', )?(.+):(\d+):(\d+):?$", re.M
)
_FRAME = re.compile(r"(?:^ +at |^ *--> |as expected at )(.+?):(\d{1,9}):(\d{1,9})$", re.M)
_BACKTRACE = re.compile(
    r"^(?:[Ss]tack backtrace:| *\d+: \S.*\n +at .*|note: (?:run with `RUST_BACK|Some details).*)$"
    r"(?:\n +(?:\d+: |at ).*)*",
    re.M,
)
_END = re.compile(r"^(?:failures:|test \S+ \.\.\. .*|---- .* ----)$", re.M)
DOCTEST_NAME = re.compile(r"(.+?) - (.*?) ?\(line (\d{1,9})\)")


class Failure(NamedTuple):
    message: str
    path: str | None = None
    line: int | None = None
    column: int | None = None


def read_failure(name: str, output: str, *bases: str | Path) -> Failure:
    """Panics name files from the workspace root, and backtraces from the package's folder."""
    output = output.partition("\n")[2] if output.startswith("---- ") else output
    output = output.rpartition("\nfailures:\n")[0] or output
    panics = list(_PANIC.finditer(output))
    if panics:
        text = _END.split(panics[-1][1] or output[panics[-1].end() :], maxsplit=1)[0]
        if len(panics) > 1:
            text += f"\nAn earlier panic: {output[panics[0].end() :].strip().splitlines()[0]}"
    else:
        text = output
    lines = [line for line in _BACKTRACE.sub("", text).split("\n") if line.strip()]
    message = beginning("\n".join(lines if panics or "error[" in text else lines[-MAX_LINES:]))
    if doctest := DOCTEST_NAME.fullmatch(name):
        # A doctest's panic counts lines in the generated program.
        return Failure(message, project_path(doctest[1], *bases), int(doctest[3]))
    return Failure(message, *next(_places(output, panics, bases), ()))


def printed_before_panic(output: str) -> str:
    """What a test printed before it panicked, such as insta's diff."""
    output = output.partition("\n")[2] if output.startswith("---- ") else output
    panic = _PANIC.search(output)
    return output[: panic.start()].strip() if panic else ""


def _places(
    output: str, panics: list[re.Match[str]], bases: tuple[str | Path, ...]
) -> Iterator[tuple[str, int, int]]:
    frames = [(p[2], p[3], p[4]) for p in panics[-1:]]
    frames += _FRAME.findall(output, panics[-1].end() if panics else 0)
    for name, line, column in frames:
        if path := project_path(name, *(reversed(bases) if name.startswith("./") else bases)):
            yield path, int(line[:9]), int(column[:9])
