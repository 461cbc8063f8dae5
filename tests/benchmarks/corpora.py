"""The trees that are measured, and the names that are asked about."""

import ast
import random
import sysconfig
import warnings
from pathlib import Path

from tests.installing import unpack_django


def standard_library(folder, mark=b""):
    library = Path(sysconfig.get_path("stdlib"))
    for path in library.rglob("*.py"):
        name = path.relative_to(library)
        if name.parts[0] != "site-packages":
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(path.read_bytes() + mark)
    return folder


def tenfold(folder):
    """A last comment makes each copy's files distinct, so every name has ten times the hits."""
    for copy in range(10):
        standard_library(folder / f"copy{copy}", b"\n# copy %d\n" % copy)
    return folder


CORPORA = {"stdlib": standard_library, "django": unpack_django, "tenfold": tenfold}


def sample_names(root, count):
    """A seeded sample of the functions that the tree both defines and calls."""
    defined, called = set(), set()
    for path in (root / "copy0" if (root / "copy0").exists() else root).rglob("*.py"):
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(path.read_bytes())
        except SyntaxError:
            continue
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                defined.add(node.name)
            elif isinstance(node, ast.Call):
                called.add(getattr(node.func, "id", None) or getattr(node.func, "attr", None))
    return random.Random(0).sample(sorted(defined & called), count)
