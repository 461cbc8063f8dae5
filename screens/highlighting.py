"""Syntax colours for the part of a file that is on screen."""

import re
from collections.abc import Sequence

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Token, _TokenType
from rich.text import Span

CHUNK_LINES = 64
MAX_LOOKAROUND_LINES = 300
MAX_COLOURED_LINE_LENGTH = 600

# A lexer may start here without knowing what came before.
_SAFE_START = re.compile(
    r"\s*(async def |def \w+\(|class \w+[(:]|(pub(\S*) )?fn |impl\b|func |(export )?function )|}$"
)
_STYLES = {
    Token.Comment: "comment",
    Token.Comment.Preproc: "type",
    Token.String.Doc: "comment",
    Token.String: "string",
    Token.Number: "constant",
    Token.Keyword: "keyword",
    Token.Keyword.Constant: "constant",
    Token.Keyword.Type: "type",
    Token.Operator.Word: "keyword",
    Token.Name.Function: "function",
    Token.Name.Tag: "function",
    Token.Name.Class: "type",
    Token.Name.Builtin: "type",
    Token.Name.Exception: "type",
    Token.Name.Decorator: "constant",
    Token.Generic.Heading: "heading",
    Token.Generic.Subheading: "heading",
}


class Highlighter:
    """Making one loads its lexer, so do that off the UI's thread."""

    def __init__(self, path: str, lines: Sequence[str]) -> None:
        kind = find_lexer_class_for_filename(path)
        self._lexer: Lexer | None = kind() if kind else None
        self._lines = lines
        self._chunks: dict[int, list[list[Span]]] = {}

    def spans(self, index: int) -> list[Span]:
        chunk, within = divmod(index, CHUNK_LINES)
        if chunk not in self._chunks:
            self._chunks[chunk] = self._lex(chunk * CHUNK_LINES)
        return self._chunks[chunk][within]

    def _lex(self, first: int) -> list[list[Span]]:
        spans: list[list[Span]] = [[] for _ in range(CHUNK_LINES)]
        if self._lexer is None:
            return spans
        line, column = self._start_before(first), 0
        nearby = self._lines[line : first + MAX_LOOKAROUND_LINES]
        code = "".join(
            f"{each}\n" if len(each) <= MAX_COLOURED_LINE_LENGTH else "\n" for each in nearby
        )
        for _, token, words in self._lexer.get_tokens_unprocessed(code):
            style = _style_of(token)
            for number, part in enumerate(words.split("\n")):
                if number:
                    line, column = line + 1, 0
                if line >= first + CHUNK_LINES:
                    return spans
                if style and line >= first:
                    spans[line - first].append(Span(column, column + len(part), style))
                column += len(part)
        return spans

    def _start_before(self, first: int) -> int:
        earlier = range(min(first, len(self._lines) - 1), max(0, first - MAX_LOOKAROUND_LINES), -1)
        safe = (index for index in earlier if _SAFE_START.match(self._lines[index][:200]))
        return next(safe, 0 if first <= MAX_LOOKAROUND_LINES else first)


def _style_of(token: _TokenType | None) -> str | None:
    while token and token not in _STYLES:
        token = token.parent
    return _STYLES[token] if token else None
