"""How many of the tests that really run a function `impact` lists, with no recorded run.

Usage: python -m tests.oracles.impact_recall CHECKOUT TRACE.json
trace_calls.py writes the trace.
"""

import argparse
import json
import os
import random
import time
from pathlib import Path
from statistics import mean

from workbench.languages.sides import is_test_side
from workbench.service.workbench import Workbench


def recall(workbench, root, function, tests):
    path, line, _ = function.split(":")
    response = workbench.call("impact", {"name": f"{path}:{line}", "maxResults": 10_000})
    listed = {
        f"{os.path.relpath(test.path, root)}:{test.name}": test.confidence
        for test in response.data.tests
    }
    found = [listed.get(test) for test in tests]
    return {
        "resolved": found.count("resolved") / len(tests),
        "before imports": (found.count("resolved") + found.count("name")) / len(tests),
        "in all": 1 - found.count(None) / len(tests),
        "told to run everything": response.data.run_everything,
        "right among resolved": found.count("resolved")
        / max(1, [*listed.values()].count("resolved")),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("trace", type=Path)
    parser.add_argument("--sample", type=int, default=100)
    options = parser.parse_args()
    root = options.checkout.resolve()
    reached = json.loads(options.trace.read_text())["reached"]
    functions = sorted(each for each in reached if not is_test_side(each.partition(":")[0]))
    sample = random.Random(0).sample(functions, min(options.sample, len(functions)))
    with Workbench([root], cwd=root, journal_calls=False) as workbench:
        started = time.process_time()
        rows = [recall(workbench, root, function, reached[function]) for function in sample]
    print(
        f"{len(rows)} functions, {(time.process_time() - started) / len(rows):.2f} CPU seconds each"
    )
    for measure in rows[0]:
        print(f"{measure}: {mean(row[measure] for row in rows):.1%}")


if __name__ == "__main__":
    main()
