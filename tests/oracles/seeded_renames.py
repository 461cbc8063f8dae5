"""Renames seeded functions and methods of a git checkout, and runs a check after each.

Usage: python -m tests.oracles.seeded_renames CHECKOUT FOLDER COUNT -- CHECK...
The checkout must be clean, and is changed and restored in place.
"""

import argparse
import os
import random
import subprocess
from collections import Counter
from pathlib import Path

from workbench.languages.sides import is_test_side
from workbench.service.workbench import Workbench


def functions_in(symbols):
    for symbol in symbols:
        if symbol.kind not in ("function", "method"):
            yield from functions_in(symbol.children)
        elif not symbol.name.startswith("__") and symbol.name != "constructor":
            yield symbol


def outcome(workbench, place, name, check):
    response = workbench.call("rename", {"name": place, "newName": f"{name}Anew", "apply": True})
    if not response.ok:
        return f"refused ({response.diagnostics[0].message})"
    passed = subprocess.run(check, cwd=workbench.roots.project, capture_output=True).returncode == 0
    undone = workbench.call("undo", {"apply": True})
    assert undone.ok, undone.summary
    return "green" if passed else "broken, warned" if response.attention else "BROKEN, SILENTLY"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("folder")
    parser.add_argument("count", type=int)
    parser.add_argument("check", nargs="+")
    options = parser.parse_args()
    root = options.checkout.resolve()
    subprocess.run(options.check, cwd=root, capture_output=True, check=True)
    outcomes = Counter()
    with Workbench([root], cwd=root) as workbench:
        files = workbench.call("outline", {"path": options.folder, "maxResults": 10_000}).data.files
        sources = [file for file in files if not is_test_side(os.path.relpath(file.path, root))]
        functions = [(file.path, each) for file in sources for each in functions_in(file.symbols)]
        for path, function in random.Random(0).sample(functions, options.count):
            result = outcome(workbench, f"{path}:{function.line}", function.name, options.check)
            outcomes[result] += 1
            print(f"{function.qualified_name}: {result}", flush=True)
    print(dict(outcomes))


if __name__ == "__main__":
    main()
