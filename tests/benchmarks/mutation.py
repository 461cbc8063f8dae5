"""Break seeded places in Flask and httpx, and see that the affected tests notice.

`python -m tests.benchmarks.mutation` fetches both releases. It exits 1 if an affected run passed
where the whole suite fails.
"""

import argparse
import ast
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.benchmarks.suites import RECENT_PYTHON, SUITES, plain_pytest, unpack_suite
from workbench.core.response import Response
from workbench.runners.table import projects_at
from workbench.service.workbench import Workbench

SHARES = {"function": 0.7, "constant": 0.14, "fixture": 0.1, "data": 0.06}
MAX_RUN_SECONDS = 180


class Mutation(NamedTuple):
    kind: str
    path: Path
    line: int
    content: bytes


def replaced(source, node, text):
    lines = source.splitlines(keepends=True)
    start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
    end = sum(map(len, lines[: node.end_lineno - 1])) + node.end_col_offset
    return source[:start] + text.encode() + source[end:]


def breaks_in(function):
    """A condition turned round, a result dropped, or a call left out."""
    for node in ast.walk(function):
        if isinstance(node, ast.If):
            yield node.test, f"not ({ast.unparse(node.test)})"
        elif (
            isinstance(node, ast.Return) and node.value and not isinstance(node.value, ast.Constant)
        ):
            yield node.value, "None"
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            yield node, "pass"


def constants_in(block):
    for statement in block.body:
        if isinstance(statement, ast.ClassDef):
            yield from constants_in(statement)
        elif isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            for node in ast.walk(statement.value):
                if isinstance(node, ast.Constant) and isinstance(node.value, str | int):
                    yield node, repr(node.value + ("x" if isinstance(node.value, str) else 1))


def places(root, name):
    """Each kind's places: a file, a node and what replaces it. A data file is emptied."""
    found = {kind: [] for kind in SHARES}
    package = root / "src" / name if (root / "src").exists() else root / name
    for path in sorted([*package.rglob("*.py"), root / "tests/conftest.py"]):
        tree = ast.parse(path.read_bytes())
        kind = "fixture" if path.name == "conftest.py" else "function"
        functions = (
            n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)
        )
        found[kind] += dict.fromkeys((path, *each) for f in functions for each in breaks_in(f))
        found["constant"] += ((path, *each) for each in constants_in(tree))
    data = (
        p
        for p in sorted((root / "tests").rglob("*"))
        if p.is_file() and p.suffix not in (".py", ".pyc")
    )
    found["data"] = [(path, None, "") for path in data]
    return found


def mutations(root, name, number, seed):
    chance, found = random.Random(seed), places(root, name)
    wanted = {kind: min(round(share * number), len(found[kind])) for kind, share in SHARES.items()}
    wanted["function"] += number - sum(wanted.values())
    for kind, size in wanted.items():
        for path, node, text in chance.sample(found[kind], size):
            content = replaced(path.read_bytes(), node, text) if node else b""
            yield Mutation(kind, path, node.lineno if node else 1, content)


def spared_tests(context):
    """None where the selection is the whole suite."""
    project = projects_at(context, None).projects[0]
    project.choose_command()
    _, complete = project.history.last_complete()
    selection = project.harness.affected(complete)
    return Response(len(selection.spared) if selection.extent == "affected" else None, "")


def whole_suite_fails(root):
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    try:
        return (
            subprocess.run(
                plain_pytest(root, "-x"),
                cwd=root,
                env=env,
                capture_output=True,
                timeout=MAX_RUN_SECONDS,
            ).returncode
            != 0
        )
    except subprocess.TimeoutExpired:
        return True


def run_tests(root, **arguments):
    with Workbench([root], cwd=root) as workbench:
        return workbench.call(
            "test", {"execute": True, "timeoutSeconds": MAX_RUN_SECONDS, **arguments}
        )


def try_mutation(root, total):
    """The outcome, and the share of the tests that was selected."""
    with Workbench([root], cwd=root) as workbench:
        selected = workbench.perform(spared_tests)
    assert selected.ok, selected.summary
    if (spared := selected.data) is None:
        return "widened to the whole suite", 1.0
    # Only whether it fails matters, so both runs stop at the first failure.
    os.environ["PYTEST_ADDOPTS"] = "-x"
    failed = run_tests(root, affected=True).data.projects[0].verdict != "proven"
    del os.environ["PYTEST_ADDOPTS"]
    outcome = "caught" if failed else "MISSED" if whole_suite_fails(root) else "no test fails"
    return outcome, 1 - spared / total


def measure(root, name, number, seed):
    state, proven = root.parent / "state", root.parent / "proven"
    os.environ["WORKBENCH_HOME"] = str(state)
    first = run_tests(root)
    assert first.data.verdict == "proven", first.diagnostics
    shutil.copytree(state, proven, dirs_exist_ok=True)
    for mutation in mutations(root, name, number, seed):
        original = mutation.path.read_bytes()
        mutation.path.write_bytes(mutation.content)
        try:
            outcome, share = try_mutation(root, first.data.passed + first.data.skipped)
        finally:
            mutation.path.write_bytes(original)
        shutil.rmtree(state)
        shutil.copytree(proven, state)
        place = f"{mutation.path.relative_to(root.parent)}:{mutation.line}"
        print(f"{place} ({mutation.kind}): {outcome}, {share:.0%} selected", flush=True)
        yield mutation.kind, outcome, share


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(SUITES)}")
    parser.add_argument("--places", type=int, default=50, help="in each project")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.names or ("flask", "httpx"):
            root = unpack_suite(name, Path(scratch).resolve() / name, RECENT_PYTHON)
            rows += [(name, *row) for row in measure(root, name, options.places, options.seed)]
    print("\n| Project | Places | Outcomes | Median selected |\n|---|---|---|---|")
    for name in (*dict.fromkeys(row[0] for row in rows), "all"):
        for kind in SHARES:
            if alike := [row for row in rows if name in (row[0], "all") and row[1] == kind]:
                outcomes = ", ".join(
                    f"{n} {word}" for word, n in Counter(r[2] for r in alike).items()
                )
                print(
                    f"| {name} | {len(alike)} {kind} | {outcomes} | "
                    f"{median(r[3] for r in alike):.1%} |"
                )
    sys.exit(any(row[2] == "MISSED" for row in rows))


if __name__ == "__main__":
    main()
