"""`outline`: the symbols of a file or folder, with their members."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Tool
from workbench.index.tools.common import Answer, ScopedParams, asking, paged, unread_warnings
from workbench.index.view import View
from workbench.languages.facts import Definition, Module

# JSON readers give up on deep nesting, so deeper symbols are listed beside their parent.
MAX_DEPTH = 40
MAX_TEXT_CHARACTERS = 8000


class OutlineSymbol(Record):
    name: str
    qualified_name: str
    kind: str
    line: int
    column: int
    start_line: int
    end_line: int
    signature: str
    children: list["OutlineSymbol"]


class FileOutline(Record):
    path: str
    symbols: list[OutlineSymbol]


class Outline(Answer):
    """Pages and `total` count files."""

    files: list[FileOutline]

    def is_empty(self) -> bool:
        return not any(file.symbols for file in self.files)


def _answer(view: View, params: ScopedParams) -> Response[Outline]:
    view.require()
    paths = [path for path in view.paths() if path not in view.tree.skipped]
    paths.sort(key=view.is_test_side)
    files, unread, symbols = [], [], 0
    for path in params.page(paths):
        module = view.catalog.module(path) or Module([])
        symbols += len(module.definitions) + len(module.exports)
        files.append(FileOutline(path, _nest(module.definitions) + _exports(module)))
        unread += [(name, path, line) for name, line in module.unread]
    where = count(len(files), "file")
    if view.scope in view.tree.files:
        where = view.scope.rpartition("/")[2]
    summary = f"{count(symbols, 'symbol')} in {where}"
    answer = Outline(files, total=len(paths))
    return paged(view, params, answer, summary, unread_warnings(view, unread))


def outline_symbol(found: Definition) -> OutlineSymbol:
    names = (found.name, found.qualified_name, found.kind)
    place = (found.line, found.column, found.start_line, found.end_line)
    return OutlineSymbol(*names, *place, found.signature, children=[])


def _exports(module: Module) -> list[OutlineSymbol]:
    """What the file hands on from others, which is all that a barrel file holds."""
    return [
        OutlineSymbol(name, name, "export", line, 1, line, line, statement, [])
        for name, line, statement in module.exports
    ]


def _nest(definitions: Sequence[Definition]) -> list[OutlineSymbol]:
    top: list[OutlineSymbol] = []
    homes: list[tuple[list[OutlineSymbol], int]] = []
    for found in definitions:
        siblings, depth = homes[found.parent] if found.parent >= 0 else (top, 0)
        symbol = outline_symbol(found)
        siblings.append(symbol)
        homes.append((symbol.children, depth + 1) if depth < MAX_DEPTH else (siblings, depth))
    return top


def _render(result: Outline) -> Iterator[Line]:
    for file in result.files:
        if file.symbols:
            yield [Span(file.path, "path")]
            yield from _render_symbols(file.symbols, "  ")


def _render_symbols(symbols: Sequence[OutlineSymbol], indent: str) -> Iterator[Line]:
    for symbol in symbols:
        lines = f"{symbol.line}-{symbol.end_line}" if symbol.end_line > symbol.line else symbol.line
        yield [indent, Span(str(lines), "number"), " ", symbol.signature or symbol.name]
        yield from _render_symbols(symbol.children, indent + "  ")


def _condense(result: Outline, params: ScopedParams) -> Iterator[Line]:
    """The most detail that fits: all symbols, the top-level ones, their names, or counts."""
    whole = list(_render(result))
    if params.is_paged or len(result.files) == 1 or _size(whole) <= MAX_TEXT_CHARACTERS:
        yield from whole
        return
    outermost = [
        FileOutline(file.path, [replace(symbol, children=[]) for symbol in file.symbols])
        for file in result.files
    ]
    signatures = list(_render(replace(result, files=outermost)))
    counted: list[Line] = [[Span(f.path, "path"), f" ({len(f.symbols)})"] for f in result.files]
    named = list(counted)
    room = MAX_TEXT_CHARACTERS - _size(counted)
    for position, file in enumerate(result.files):
        names = " ".join(dict.fromkeys(symbol.name for symbol in file.symbols))
        if (room := room - len(names)) >= 0:
            named[position] = [Span(file.path, "path"), f": {names}"]
    folders = Counter(os.path.dirname(file.path) for file in result.files)
    by_folder: list[Line] = [
        [Span(f, "path"), f"/ ({count(n, 'file')})"] for f, n in folders.items()
    ]
    yield from next(
        (each for each in (signatures, named) if _size(each) <= MAX_TEXT_CHARACTERS), by_folder
    )
    yield "[Folded. A file or folder as `path` opens it, and `map` ranks what matters.]"


def _size(lines: list[Line]) -> int:
    pieces = (piece for line in lines for piece in ([line] if isinstance(line, str) else line))
    texts = (each if isinstance(each, str) else each.text[-40:] for each in pieces)
    return sum(map(len, texts))


OUTLINE = Tool(
    name="outline",
    description="Signatures and line ranges of the symbols in a file or folder. "
    "Prefer it to grep or a whole read for seeing what a file holds. Pages count files.",
    params=ScopedParams,
    result=Outline,
    run=asking(_answer),
    render=_render,
    condense=_condense,
)
