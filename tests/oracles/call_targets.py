"""Score the targets that `callers` gives against a compiler's, or against what a test run called.

A call is right if it is resolved to a true target, open if it is matched by name, and else wrong.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.oracles.typescript import compiler_environment
from workbench.service.workbench import Workbench

HERE = Path(__file__).parent
LEAST_RIGHT = {"go": 0.9, "typescript": 0.9, "java": 0.9, "python": 0.8}
MOST_WRONG = 0.01
PAGE = 10_000


def printed(command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True, **options).stdout


def tracked(root, patterns):
    return [root / name for name in printed(["git", "ls-files", *patterns], cwd=root).splitlines()]


def go_truth(root, patterns):
    folders = {path.parent for path in tracked(root, patterns or ["*.go"])}
    packages = sorted(folder for folder in folders if "testdata" not in folder.parts)
    with tempfile.TemporaryDirectory() as folder:
        printed(["go", "build", "-o", "checker", HERE / "checker_calls.go"], cwd=folder)
        offline = {**os.environ, "GOPROXY": "off", "GOTOOLCHAIN": "local"}
        return printed([f"{folder}/checker", "--", *packages], cwd=root, env=offline)


def typescript_truth(root, patterns):
    files = tracked(root, patterns or ["*.ts"])
    with compiler_environment() as environment:
        command = ["node", "--max-old-space-size=4000", HERE / "checker_calls.cjs", *files]
        return printed(command, env=environment)


def java_truth(root, folder_and_module):
    folder, *module = folder_and_module or ["."]
    return printed(["java", HERE / "CheckerCalls.java", root / folder, *module])


def python_truth(root, pytest_arguments):
    """The project's tests run with the Python of its `.venv`."""
    with tempfile.NamedTemporaryFile() as trace:
        command = [root / ".venv/bin/python", "-B", "-m", "pytest", "-q", "-p", "trace_calls"]
        environment = {**os.environ, "PYTHONPATH": str(HERE), "TRACE_OUT": trace.name}
        command += ["-p", "no:cacheprovider", *pytest_arguments]
        subprocess.run(command, cwd=root, env=environment, stdout=sys.stderr, check=False)
        return rows_of_trace(root, json.load(trace))


def rows_of_trace(root, trace):
    rows = []
    for site, targets in trace["edges"].items():
        path, line, name = site.split(":")
        places = [target.split(":") for target in targets]
        named = [[str(root / file), title.replace(".<locals>", "")] for file, _, title in places]
        rows.append(json.dumps([str(root / path), int(line), name, named]))
    return "\n".join(rows)


ORACLES = {
    "go": go_truth,
    "typescript": typescript_truth,
    "java": java_truth,
    "python": python_truth,
}


def is_among(target, truths):
    """A truth is a path with a qualified name, a line, or a range of lines."""
    return any(
        target.path == path
        and (
            target.qualified_name == at[0]
            if isinstance(at[0], str)
            else at[0] <= target.line <= at[-1]
        )
        for path, *at in truths
    )


def calls_named(workbench, name):
    """By path and line."""
    found, offset = defaultdict(list), 0
    while True:
        page = workbench.call("callers", {"name": name, "maxResults": PAGE, "offset": offset}).data
        for call in page.calls:
            if call.name == name:
                found[call.path, call.line].append(call)
        if (offset := offset + PAGE) >= page.total:
            return found


def verdict(calls, truths):
    """The oracles give no columns, so the calls of one name on one line are judged together."""
    if any(call.target and is_among(call.target, truths) for call in calls):
        return "right"
    return "open" if any(call.confidence == "name" for call in calls) else "wrong"


def judged(root, language, truth):
    """(verdict, path, line, name, true targets, our calls) for each call that the oracle knows."""
    by_name = defaultdict(list)
    for path, line, name, truths, *_ in map(json.loads, truth.splitlines()):
        by_name[name].append((path, line, truths))
    with Workbench([root], cwd=root) as workbench:
        for name, sites in by_name.items():
            found = calls_named(workbench, name)
            for path, line, truths in sites:
                calls = found[path, line]
                # A run also records what no call spells, such as properties and `__enter__`.
                if calls or language != "python":
                    yield verdict(calls, truths), path, line, name, truths, calls


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=ORACLES)
    parser.add_argument("root", type=lambda text: Path(text).resolve())
    parser.add_argument("part", nargs="*", help="git's patterns, Java's folder, or pytest's paths")
    parser.add_argument("--truth", type=Path, help="keep the oracle's answers in this file")
    parser.add_argument("--list", choices=("open", "wrong"), action="append", default=[])
    options = parser.parse_args()
    if options.truth and options.truth.exists():
        truth = options.truth.read_text()
    else:
        truth = ORACLES[options.language](options.root, options.part)
        if options.truth:
            options.truth.write_text(truth)
    tally = Counter()
    for outcome, path, line, name, truths, calls in judged(options.root, options.language, truth):
        tally[outcome] += 1
        if outcome in options.list:
            ours = [
                f"{c.target.qualified_name}:{c.target.line}" if c.target else c.confidence
                for c in calls
            ]
            text = calls[0].text.strip() if calls else "no call"
            print(
                outcome,
                f"{os.path.relpath(path, options.root)}:{line}",
                name,
                text,
                ours,
                truths[0][1:],
                sep="\t",
            )
    share = {
        outcome: tally[outcome] / max(1, tally.total()) for outcome in ("right", "open", "wrong")
    }
    print(f"{tally.total():,} calls:", ", ".join(f"{n:.2%} {word}" for word, n in share.items()))
    return (
        0 if share["right"] >= LEAST_RIGHT[options.language] and share["wrong"] < MOST_WRONG else 1
    )


if __name__ == "__main__":
    sys.exit(main())
