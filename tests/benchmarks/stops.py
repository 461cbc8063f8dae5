"""A whole stop under the gate, beside `pytest --testmon` on the same edit."""

import json
import os
import shutil
from statistics import median

from tests.benchmarks.rows import Row
from tests.benchmarks.suites import RECENT_PYTHON, cpu_seconds, install_suite, unpack_suite
from tests.support import Project

TESTMON = "pytest-testmon==2.4.2"
ROUNDS = 5
RACY = (
    "--deselect=tests/test_utils.py::test_echo_via_pager[test5 "
    "--deselect=tests/test_utils.py::test_echo_via_pager[test6 "
    "--deselect=tests/test_console.py::test_brokenpipeerror "
    "--deselect=test_console.py::test_brokenpipeerror "
    "--deselect=tests/test_more.py::TestConcurrentTee"
)
"""These tests race with a program or with threads that they start."""
PLACES = {
    "click": ("src/click/formatting.py", "    text = text.expandtabs()\n"),
    "rich": ("rich/console.py", "        rule = Rule(title=title, characters=characters, "),
    "more-itertools": ("more_itertools/more.py", "    children = tee(iterable, n)\n"),
}
"""A file, and the start of the line in a function that each edit goes above."""
EDITS = {"one line": "_edited = {}", "a comment": "# Edit {}."}


def stops(scripts, folder):
    for name in ("click", "more-itertools"):
        root = unpack_suite(name, folder / name, RECENT_PYTHON, TESTMON)
        yield from compare_stops(scripts, name, root)
    if checkout := os.environ.get("RICH_CHECKOUT"):
        root = folder / "rich/project"
        shutil.copytree(checkout, root, ignore=shutil.ignore_patterns(".git", ".venv"))
        install_suite(
            root, RECENT_PYTHON, TESTMON, "pygments==2.19.2", "attrs", "typing_extensions"
        )
        yield from compare_stops(scripts, "rich", root)
    else:
        yield "rich's releases hold no tests. To measure it, name a checkout in RICH_CHECKOUT."


def compare_stops(scripts, name, root):
    state, workbench = root.parent / "state", scripts / "workbench"
    state.mkdir()
    (state / "config.toml").write_text("[tests]\ncompletion_gate = true\n")
    (root / ".gitignore").write_text(".venv\n__pycache__\n.testmondata*\n")
    (root / "Makefile").unlink(missing_ok=True)  # The suite is plain pytest.
    Project(root).commit()
    event = json.dumps({"session_id": "stops", "cwd": str(root)})

    def run(*argv):
        return cpu_seconds(["env", f"PYTEST_ADDOPTS={RACY}", *argv], root, state, event)

    def testmon():
        return run(root / ".venv/bin/python", "-m", "pytest", "--testmon")

    run(workbench, "trust")
    run(workbench, "test")
    testmon()
    file, anchor = root / PLACES[name][0], PLACES[name][1]
    indent = anchor.removesuffix(anchor.lstrip())
    assert file.read_text().count(anchor) == 1
    for label, line in EDITS.items():
        pairs = []
        for number in range(ROUNDS):
            run(workbench, "hook", "begin")
            edited = f"{indent}{line.format(number)}\n{anchor}"
            file.write_text(file.read_text().replace(anchor, edited))
            # Whichever comes first compiles the file, so they take turns.
            theirs = testmon() if number % 2 else None
            pairs.append((run(workbench, "hook", "check"), theirs or testmon()))
            run(workbench, "evidence")  # It fails unless the stop has proven the edit.
        ours, theirs = map(median, zip(*pairs, strict=True))
        yield Row(f"A stop after {label}, {name}, CPU", ours, "`pytest --testmon`", theirs, 1)
    pairs = []
    for _ in range(2 * ROUNDS + 1):
        run(workbench, "hook", "begin")
        pairs.append((run(workbench, "hook", "check"), run(scripts / "python", "-I", "-c", "pass")))
    ours, python = map(median, zip(*pairs, strict=True))
    yield Row(f"A stop with no change, {name}, CPU", ours, "`python -I -c pass`", python, 5)
