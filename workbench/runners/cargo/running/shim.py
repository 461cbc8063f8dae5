"""Stands in for `cargo test` and `cargo nextest run`, and notes their output for `watch.py`.

Its arguments are the run's scratch folder, the real cargo, and cargo's own arguments.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from workbench.runners.cargo.running.nextest import building_flags, nextest_commands, without
from workbench.runners.cargo.running.request import OUTPUT_FLAGS, feature_flags
from workbench.runners.cargo.workspace.discovery import nearest_package, workspace_of

_NO_RUN = "--no-run|--list|-h|--help|--message-format|--archive-file|--lockfile-path|-C|-m"
_LOUDNESS = "-q|--quiet|-v+|--verbose|--no-fail-fast"


def main() -> None:
    scratch, cargo, *words = sys.argv[1:]
    at = next((i for i, word in enumerate(words) if not word.startswith(("+", "-"))), 0)
    is_nextest = words[at : at + 2] in (["nextest", "run"], ["nextest", "r"])
    rest = words[at + 1 + is_nextest :]
    end = rest.index("--") if "--" in rest else len(rest)
    is_run = not any(re.fullmatch(_NO_RUN, word.partition("=")[0]) for word in rest)
    folder = _events_folder(scratch, rest[:end])
    if not (folder and is_run and (is_nextest or words[at] in ("test", "t"))):
        os.execv(cargo, [cargo, *words])
    # A cargo that a test starts is not watched.
    path = os.environ["PATH"].split(os.pathsep)
    os.environ["PATH"] = os.pathsep.join(each for each in path if "/workbench-watch-" not in each)
    os.environ.pop("WORKBENCH_WATCH", None)
    orders = json.loads((folder / "orders.json").read_bytes())
    start = [cargo, *without(words[:at], _LOUDNESS, "--color")]
    flags, tail = _narrowed(without(rest[:end], _LOUDNESS, "--color"), rest[end + 1 :], orders)
    with (folder / f"{os.getpid()}.jsonl").open("a", buffering=1) as events:
        code = 0 if orders["skip"] else _watch(events, start, flags, tail, is_nextest=is_nextest)
        _note(events, {"exit": code})
    sys.exit(code if code >= 0 else 128 - code)


def _events_folder(scratch: str, flags: list[str]) -> Path | None:
    """The folder for the workspace that cargo will take, if that one is watched."""
    named = re.search(r"--manifest-path[=\0]([^\0]+)", "\0".join(flags))
    package = nearest_package(Path(named[1] if named else ".").resolve(), Path("/"))
    root = str(package and workspace_of(package))
    projects = json.loads(Path(scratch, "projects.json").read_bytes())
    own = (each for each in projects if each["family"] == "cargo" and each["root"] == root)
    return next((Path(each["folder"]) for each in own), None)


def _narrowed(flags: list[str], tail: list[str], orders: Any) -> tuple[list[str], list[str]]:
    """Leave out the members and tests that the run can do without, where the call allows it."""
    if {"--workspace", "--all"}.intersection(flags):
        flags = [*flags, *(f"--exclude={name}" for name in orders["spared"])]
    tail = [*without(tail, "-q|--quiet", "--format"), *orders["names"]]
    if tail.count("--exact") > 1:
        tail.remove("--exact")
    return [*flags, *feature_flags(orders["features"])], ["--", *tail] if tail else []


def _watch(
    events: TextIO, start: list[str], flags: list[str], tail: list[str], *, is_nextest: bool
) -> int:
    commands = {"cargo": [*start, "test", *flags, "--no-fail-fast", *OUTPUT_FLAGS, *tail]}
    if is_nextest:
        os.environ["NEXTEST_EXPERIMENTAL_LIBTEST_JSON"] = "1"
        commands, flags = nextest_commands(start, flags, tail), building_flags(flags)
    arguments = without(flags, "--no-run", "--manifest-path")
    _note(events, {"arguments": arguments, "started": time.time_ns()})
    for source, command in commands.items():
        # What keeps nextest from listing is printed once it runs.
        if (code := _relay(events, source, command)) and source != "list":
            return code
    return 0


def _relay(events: TextIO, source: str, command: list[str]) -> int:
    """Note each line, and print what the command would have printed without our flags."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # cargo gets it too.
        for raw in child.stdout or ():
            line = raw.decode(errors="replace")
            _note(events, {"from": source, "line": line.removesuffix("\n")})
            if line.startswith('{"reason":"compiler-message"'):
                with suppress(ValueError, KeyError):
                    sys.stderr.buffer.write(json.loads(line)["message"]["rendered"].encode())
            elif source != "list" and not line.startswith(('{"reason":', '{"type":')):
                sys.stdout.buffer.write(raw)
                sys.stdout.buffer.flush()
    return child.returncode


def _note(events: TextIO, event: dict[str, object]) -> None:
    events.write(json.dumps(event) + "\n")
