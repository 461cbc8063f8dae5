"""Compare definitions and calls with the TypeScript compiler's parser.

python -m tests.oracles.typescript DIR. It needs node, and installs the compiler with npm.
"""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.oracles.comparison import compare, source_files

SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")


@contextmanager
def compiler_environment():
    """One in which node finds the TypeScript compiler."""
    with tempfile.TemporaryDirectory() as folder:
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder]
        subprocess.run([*install, "typescript@5"], check=True)
        yield {**os.environ, "NODE_PATH": f"{folder}/node_modules"}


def expectations(files):
    with compiler_environment() as environment:
        listing = subprocess.run(
            ["node", Path(__file__).with_name("typescript_parser.cjs")],
            input=json.dumps([str(file) for file in files]).encode(),
            env=environment,
            stdout=subprocess.PIPE,
            check=True,
        )
    return map(json.loads, listing.stdout.splitlines())


if __name__ == "__main__":
    # A test's callback is a definition only to us.
    sys.exit(compare(expectations(source_files(__doc__, SUFFIXES)), ignored_kinds=("test",)))
