"""The grammars and queries, each loaded when first needed."""

from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

import tree_sitter
from tree_sitter_language_pack import get_language

from workbench.languages.comment_runs import long_comment_runs

if TYPE_CHECKING:
    from tree_sitter_language_pack import SupportedLanguage


@cache
def grammar(name: str) -> tree_sitter.Language:
    return get_language(cast("SupportedLanguage", name))


@cache
def compiled_query(grammar_name: str, files: tuple[str, ...]) -> tree_sitter.Query:
    patterns = (Path(__file__).parent.joinpath(file).read_text("utf-8") for file in files)
    return tree_sitter.Query(grammar(grammar_name), "\n".join(patterns))


def parse(
    grammar_name: str, source: bytes, only: tree_sitter.Node | None = None
) -> tree_sitter.Tree:
    """Parse a source, or `only` a node's part of it. No parser is shared, so any thread may."""
    parser = tree_sitter.Parser(grammar(grammar_name))
    if only:
        parser.included_ranges = [only.range]
    elif grammar_name == "python" and (runs := list(long_comment_runs(source))):
        parser.included_ranges = _ranges_around(source, runs)
    return parser.parse(source)


@lru_cache(maxsize=4)
def shared_parse(grammar_name: str, source: bytes) -> tree_sitter.Tree:
    """Parse a changed file, which the selection of tests, the lines and the audit all read."""
    return parse(grammar_name, source)


def _ranges_around(source: bytes, gaps: Iterable[tuple[int, int]]) -> list[tree_sitter.Range]:
    """Each gap is a number of whole lines."""
    ranges, start, row = [], 0, 0
    for end, next_start in (*gaps, (len(source), len(source))):
        end_row = row + source.count(b"\n", start, end)
        end_column = end - source.rfind(b"\n", 0, end) - 1
        ranges.append(tree_sitter.Range((row, 0), (end_row, end_column), start, end))
        start, row = next_start, end_row + source.count(b"\n", end, next_start)
    return ranges
