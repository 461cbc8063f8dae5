"""The floor under indexing: parse a tree's sources with tree-sitter alone, on all cores."""

import multiprocessing
import sys
from functools import cache
from pathlib import Path

from tree_sitter_language_pack import get_parser

GRAMMARS = {".py": "python", ".js": "javascript"}
parser_for = cache(get_parser)


def parse(path):
    parser_for(GRAMMARS[path.suffix]).parse(path.read_bytes())


if __name__ == "__main__":
    paths = [path for path in Path(sys.argv[1]).rglob("*") if path.suffix in GRAMMARS]
    with multiprocessing.Pool() as pool:
        pool.map(parse, paths, chunksize=16)
