"""The grammars and queries, each loaded when first needed."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

import tree_sitter
from tree_sitter_language_pack import get_language

if TYPE_CHECKING:
    from tree_sitter_language_pack import SupportedLanguage


@cache
def grammar(name: str) -> tree_sitter.Language:
    return get_language(cast("SupportedLanguage", name))


@cache
def compiled_query(grammar_name: str, files: tuple[str, ...]) -> tree_sitter.Query:
    patterns = (Path(__file__).parent.joinpath(file).read_text("utf-8") for file in files)
    return tree_sitter.Query(grammar(grammar_name), "\n".join(patterns))


def parse(grammar_name: str, source: bytes) -> tree_sitter.Tree:
    """Safe on any thread: a parser costs next to nothing, so none is shared."""
    return tree_sitter.Parser(grammar(grammar_name)).parse(source)
