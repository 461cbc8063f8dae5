"""`symbols`: fuzzy search by name."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from workbench.core.rendering import Line, Span, place
from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Tool
from workbench.index.tools.common import (
    Answer,
    FoundSymbol,
    ScopedParams,
    asking,
    describe_symbol,
    paged,
)
from workbench.index.tools.folding import TextRow, by_file
from workbench.index.tools.fuzzy import FuzzyQuery
from workbench.index.view import View


class SymbolsParams(ScopedParams, kw_only=True):
    query: Annotated[str, Meta(min_length=1, max_length=200)]


class Symbols(Answer):
    symbols: list[FoundSymbol]


def _answer(view: View, params: SymbolsParams) -> Response[Symbols]:
    view.require()
    query = FuzzyQuery(params.query)
    paths = view.paths()
    store, contents = view.index.store, view.contents(paths)
    listed = store.names("qualified" if query.is_qualified else "names", contents)
    ranked = []
    for path in paths:
        view.context.cancel.check()
        if matches := list(query.matches(listed.get(view.tree.files[path].content, ""))):
            is_test = view.is_test_side(path)
            ranked += [(tier, is_test, size, path, position) for tier, size, position in matches]
    ranked.sort()
    best = params.page(ranked)
    shown = [describe_symbol(path, view.definitions_in(path)[n]) for *_, path, n in best]
    answer = Symbols(shown, total=len(ranked))
    summary = f"{count(len(ranked), 'symbol')} like {params.query}"
    return paged(view, params, answer, summary, (), None if ranked else params.query)


def render_symbols(symbols: list[FoundSymbol]) -> Iterator[Line]:
    for symbol in symbols:
        name = Span(symbol.qualified_name, "name")
        yield [*place(symbol.path, symbol.line, symbol.column), f": {symbol.kind} ", name]


def _condense(result: Symbols, params: SymbolsParams) -> Iterator[Line]:
    rows = [TextRow(s.path, s.line, None, f"{s.kind} {s.qualified_name}") for s in result.symbols]
    return by_file(rows, fold=not params.is_paged)


SYMBOLS = Tool(
    name="symbols",
    description="Fuzzy search of definition names, best first. "
    "Prefer it to grep when unsure of the exact name.",
    params=SymbolsParams,
    result=Symbols,
    run=asking(_answer),
    render=lambda result: render_symbols(result.symbols),
    condense=_condense,
)
