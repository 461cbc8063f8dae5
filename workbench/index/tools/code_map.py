"""`map`: the files and signatures that matter most, within a budget."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from workbench.core.diagnostics import Diagnostic
from workbench.core.rendering import Line, Span, relative
from workbench.core.response import Response
from workbench.core.text import around, count, some
from workbench.core.tool import Tool
from workbench.index.graph.ranking import Focus, Ranked, Ranker
from workbench.index.tools.common import Answer, PathParams, asking
from workbench.index.tools.outline import FileOutline, OutlineSymbol, outline_symbol
from workbench.index.view import View
from workbench.languages.facts import Definition

CHARACTERS_PER_TOKEN = 4
MAX_SIGNATURE_CHARACTERS = 80
SUMMARY_CHARACTERS = 70
# More candidates than can fit, since their kinds are known only once they are loaded.
TOKENS_PER_CANDIDATE = 5


class MapParams(PathParams, kw_only=True):
    focus: Annotated[list[str] | str | None, Meta(description="Names or paths to rank around.")] = (
        None
    )
    budget: Annotated[int, Meta(ge=50, le=50_000, description="Tokens.")] = 1500


class CodeMap(Answer):
    """`total` counts the scope's top-level symbols."""

    files: list[FileOutline]


def _answer(view: View, params: MapParams) -> Response[CodeMap]:
    view.widened().require()
    entries = (
        params.focus.replace(",", " ").split() if isinstance(params.focus, str) else params.focus
    )
    if isinstance(params.focus, str) and (view.context.roots.cwd / params.focus).exists():
        entries = [params.focus]
    focus = Focus(view.widened(), entries or ())
    ranker = Ranker(view, focus)
    ranked = ranker.best(params.budget // TOKENS_PER_CANDIDATE)
    files = _within(view, ranked, params.budget * CHARACTERS_PER_TOKEN - SUMMARY_CHARACTERS)
    shown = sum(len(file.symbols) for file in files)
    summary = f"{shown:,} of {count(ranker.total, 'top-level symbol')}, the most used first"
    answer = CodeMap(files, total=ranker.total, skipped=len(view.skipped()))
    notes = view.skip_warnings()
    if focus.unknown:
        message = f"The focus {some(focus.unknown)} names no path and no definition. Try `symbols`."
        notes.append(Diagnostic("FOCUS_NOT_FOUND", "warning", message))
    return Response(answer, summary, notes, truncated=shown < ranker.total, found_nothing=not files)


def _within(view: View, ranked: list[Ranked], room: int) -> list[FileOutline]:
    files: dict[str, FileOutline] = {}
    owners: dict[tuple[str, Definition], OutlineSymbol] = {}
    for _, _, (path, definition), owner in ranked:
        symbol = outline_symbol(definition)
        symbol.signature = around(
            symbol.signature or symbol.name, 1, width=MAX_SIGNATURE_CHARACTERS
        )
        room -= len(f"  {symbol.line} {symbol.signature}\n") - (0 if owner else 1)
        if path not in files:
            room -= len(relative(path, view.context.roots.cwd)) + 1
        if room < 0:
            break
        if owner:
            owners[path, owner].children.append(symbol)
        else:
            owners[path, definition] = symbol
            files.setdefault(path, FileOutline(path, [])).symbols.append(symbol)
    for symbols in (
        *(file.symbols for file in files.values()),
        *(s.children for s in owners.values()),
    ):
        symbols.sort(key=lambda symbol: symbol.line)
    return list(files.values())


def _render(result: CodeMap) -> Iterator[Line]:
    for file in result.files:
        yield [Span(file.path, "path")]
        for symbol in file.symbols:
            yield [" ", Span(str(symbol.line), "number"), " ", symbol.signature]
            for member in symbol.children:
                yield ["  ", Span(str(member.line), "number"), " ", member.signature]


MAP = Tool(
    name="map",
    description="The files and signatures that matter most, ranked by use, within a token budget. "
    "Prefer it to ls and grep for getting oriented.",
    params=MapParams,
    result=CodeMap,
    run=asking(_answer),
    render=_render,
)
