"""One number for everything that shapes the stored facts: schema, queries, code and grammars."""

import os
import zlib
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

_PACKAGES = [Path(__file__).parents[2] / name for name in ("index", "languages")]


@cache
def fingerprint() -> int:
    checksum = 0
    for folder, subfolders, names in chain.from_iterable(map(os.walk, _PACKAGES)):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(names):
            if name.endswith((".py", ".scm")):
                with open(os.path.join(folder, name), "rb") as file:
                    checksum = zlib.crc32(file.read(), checksum)
    return zlib.crc32(" ".join(_grammar_releases()).encode(), checksum) >> 1


def _grammar_releases() -> list[str]:
    """Read the grammars' versions off their folders, since importlib.metadata is slow."""
    spec = find_spec("tree_sitter_language_pack")
    assert spec
    assert spec.origin
    installed = os.listdir(Path(spec.origin).parent.parent)
    return sorted(name for name in installed if name.startswith("tree_sitter") and "-" in name)
