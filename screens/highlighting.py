"""Syntax colours for the part of a file that is on screen."""

import os
from collections.abc import Sequence
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Token, _TokenType
from rich.text import Span

from workbench.service.preview import TokenBounds

CHUNK_LINES = 64
MAX_LOOKAHEAD_LINES = 300
MAX_LINES_LEXED_FROM_TOP = 2000
MAX_COLOURED_LINE_LENGTH = 600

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
    """Making one loads its lexer and parses the file, so do that off the UI's thread."""

    def __init__(self, path: str, lines: Sequence[str]) -> None:
        name = os.path.basename(path)
        kind = _lexer_class(f"x{suffix}" if (suffix := os.path.splitext(name)[1]) else name)
        self._lexer = kind(startinline=True) if kind else None
        self._lines = lines
        self._bounds = TokenBounds.of(path, lines) if kind and lines else None
        self._chunks: dict[int, dict[int, list[Span]]] = {}

    def spans(self, index: int) -> list[Span]:
        chunk = index // CHUNK_LINES
        if chunk not in self._chunks:
            self._chunks[chunk] = self._lex(self._lexer, chunk) if self._lexer else {}
        return self._chunks[chunk].get(index, [])

    def _lex(self, lexer: Lexer, chunk: int) -> dict[int, list[Span]]:
        """A lexer that starts inside a string would invert the colours."""
        first, end = chunk * CHUNK_LINES, (chunk + 1) * CHUNK_LINES
        if self._bounds:
            line, stop = self._bounds.around(first)[0], self._bounds.around(end)[1] + 1
        elif first < MAX_LINES_LEXED_FROM_TOP:
            line, stop = 0, end + MAX_LOOKAHEAD_LINES
        else:
            line, stop = first, end + MAX_LOOKAHEAD_LINES
        spans: dict[int, list[Span]] = {}
        nearby = self._lines[line:stop]
        code = "".join(
            f"{each}\n" if len(each) <= MAX_COLOURED_LINE_LENGTH else "\n" for each in nearby
        )
        column = 0
        for _, token, words in lexer.get_tokens_unprocessed(code):
            style = _style_of(token)
            for number, part in enumerate(words.split("\n")):
                if number:
                    line, column = line + 1, 0
                if line >= end:
                    return spans
                if style and line >= first:
                    spans.setdefault(line, []).append(Span(column, column + len(part), style))
                column += len(part)
        return spans


@cache
def _lexer_class(file_name: str) -> type[Lexer] | None:
    return find_lexer_class_for_filename(file_name)


def _style_of(token: _TokenType | None) -> str | None:
    while token and token not in _STYLES:
        token = token.parent
    return _STYLES[token] if token else None
