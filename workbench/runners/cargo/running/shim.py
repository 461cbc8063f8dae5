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

from workbench.runners.cargo.running.request import OUTPUT_FLAGS, feature_flags
from workbench.runners.cargo.workspace.discovery import nearest_package, workspace_of

_NO_RUN = "--no-run|--list|-h|--help|--message-format|--archive-file|--lockfile-path|-C|-m"
_LOUDNESS = "-q|--quiet|-v+|--verbose|--no-fail-fast"
_ONLY_RUN = "--(no-)?fail-fast|--n?ff|--no-?capture|--hide-progress-bar"
_ONLY_RUN_VALUES = (
    "-j|--(jobs|test-threads|retries|max-fail|no-tests|flaky-result|show-progress"
    "|(final-)?status-level|(failure|success)-output)"
)
_ONLY_NEXTEST_VALUES = "-[PE]|--(profile|filterset|filter-expr|run-ignored|partition|config-file)"


def without(words: list[str], flags: str, valued: str = "") -> list[str]:
    """The words without some flags, and without others along with their values."""
    kept, rest = [], iter(words)
    for word in rest:
        if valued and re.fullmatch(valued, word):
            next(rest, None)
        elif not (re.fullmatch(flags, word) or (valued and re.match(f"({valued})(=|\\d)", word))):
            kept.append(word)
    return kept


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
        if orders["skip"]:
            _note(events, {"skipped": True})
            code = 0
        elif is_nextest:
            code = _nextest(events, start, flags, tail)
        else:
            code = _cargo_test(events, start, [*flags, "--no-fail-fast"], tail)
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


def _cargo_test(events: TextIO, start: list[str], flags: list[str], tail: list[str]) -> int:
    arguments = without(flags, "--no-run", "--manifest-path")
    _note(events, {"arguments": arguments, "started": time.time_ns()})
    return _relay(events, "cargo", [*start, "test", *flags, *OUTPUT_FLAGS, *tail])


def _nextest(events: TextIO, start: list[str], flags: list[str], tail: list[str]) -> int:
    """Have cargo build, so that stale binaries are found, and nextest list and run."""
    listing = without(flags, _ONLY_RUN, _ONLY_RUN_VALUES)
    building = without(listing, "--ignore-default-filter", _ONLY_NEXTEST_VALUES)
    building = [word.replace("--cargo-profile", "--profile") for word in building]
    if code := _cargo_test(events, start, [*building, "--no-run"], []):
        return code
    os.environ["NEXTEST_EXPERIMENTAL_LIBTEST_JSON"] = "1"
    nextest = [*start, "nextest"]
    _relay(events, "list", [*nextest, "list", *listing, "--message-format=json", *tail])
    if not any("fail" in word or word in ("--ff", "--nff") for word in flags):
        flags = [*flags, "--no-fail-fast"]
    return _relay(
        events, "nextest", [*nextest, "run", *flags, "--message-format=libtest-json", *tail]
    )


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
