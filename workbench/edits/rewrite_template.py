"""Filling in a replacement for each match in one file.

ast-grep's own `--rewrite` shifts the lines inside strings, and knows no indent made of tabs.
"""

import codecs
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.edits.rewrite_brackets import LITERAL, Piece, Replacement
from workbench.edits.writing import changed_since_plan
from workbench.languages.lax_nestings import is_misread
from workbench.search.structural.model import Range, StructuralMatch

if TYPE_CHECKING:
    from tree_sitter import Node

VARIABLE = re.compile(r"\$+([A-Z_][A-Z0-9_]*)")
# With the signs that a pattern passes over, such as the star of a generator method.
_WORD = re.compile(r"\w+|[*?!&]")
_INDENT = re.compile(rb"[ \t]*")
_SPACE = re.compile(rb"\s*(\S)")
_REST_OF_LINE = re.compile(rb"[ \t]*\r?\n")
_BODY_FIELDS = ("body", "consequence", "alternative")


class FileRewriter:
    def __init__(
        self,
        path: Path,
        source: bytes,
        pattern: str,
        replacement: str,
        parse: Callable[[bytes], "Node"],
    ) -> None:
        self._path, self._source, self._tree = path, source, parse(source)
        self._pattern, self._replacement = pattern, replacement.replace("\r\n", "\n")
        self._lines = source.removeprefix(codecs.BOM_UTF8).split(b"\n")
        first = len(codecs.BOM_UTF8) * source.startswith(codecs.BOM_UTF8)
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=first))

    def span(self, where: StructuralMatch | Range) -> tuple[int, int]:
        return self._offset(where.line, where.column), self._offset(
            where.end_line, where.end_column
        )

    def replacement(self, match: StructuralMatch) -> Replacement:
        start, end = self.span(match)
        found = self._source[start:end].decode(errors="replace").replace("\r\n", "\n")
        if found != match.text and not (match.text_cut and found.startswith(match.text[:-2])):
            raise changed_since_plan(self._path)
        indent = self._indent(match.line)
        if not self._replacement:
            if found.endswith(";") and self._is_whole_body(start, end):
                return Replacement(start, end, Piece(b"{}"))
            line_start, rest = self._starts[match.line - 1], _REST_OF_LINE.match(self._source, end)
            if rest and line_start + len(indent) == start:
                start, end = line_start, rest.end()
            return Replacement(start, end, Piece())
        parts = [piece for piece in self._filled(match, indent) if piece.text]
        # A pattern for a statement matches its semicolon without naming it.
        if found.endswith(";") and not self._pattern.rstrip().endswith(";"):
            is_captured = any(self.span(r)[1] == end for r in match.capture_ranges.values())
            if not (is_captured or (parts and parts[-1].text.endswith(b";"))):
                parts.append(Piece(b";"))
        return Replacement(start, end, Piece(parts=parts, kind=self._kind_at(start, end)))

    def unbound_variables(self, match: StructuralMatch) -> list[str]:
        """Find the variables that a misread pattern left unbound. `$$$A` may be empty."""
        used = (each for each in VARIABLE.finditer(self._replacement) if "$$$" not in each[0])
        return [each[0] for each in used if each[1] not in match.capture_ranges]

    def is_misread(self, match: StructuralMatch) -> bool:
        node = self._tree.descendant_for_byte_range(*self.span(match))
        return node is not None and is_misread(node)

    def dropped_comments(self, match: StructuralMatch) -> list[str]:
        """Those in the match that the pattern does not name and no inserted capture holds."""
        start, end = self.span(match)
        inserted = map(match.capture_ranges.get, VARIABLE.findall(self._replacement))
        kept = [self.span(where) for where in inserted if where]
        comments, stack = [], [self._tree.descendant_for_byte_range(start, end) or self._tree]
        while stack:
            node = stack.pop()
            first, last = node.byte_range
            last -= self._source.endswith(b"\r", first, last)
            if last <= start or first >= end or any(a <= first and last <= b for a, b in kept):
                continue
            if "comment" not in node.type:
                stack += reversed(node.children)
            elif first > start:
                comments.append(self._source[first:last].decode(errors="replace").strip())
        return [comment for comment in comments if comment not in self._pattern]

    def dropped_words(self, match: StructuralMatch) -> list[str]:
        """Find the words that a match has beyond its pattern, such as a second declaration."""
        start, end = self.span(match)
        words = Counter(self._words(start, end))
        words.subtract(_WORD.findall(VARIABLE.sub(" ", self._pattern)))
        for name in VARIABLE.findall(self._pattern):
            if where := match.capture_ranges.get(name):
                words.subtract(self._words(*self.span(where)))
        return list(+words)

    def _filled(self, match: StructuralMatch, indent: bytes) -> Iterator[Piece]:
        for number, line in enumerate(self._replacement.split("\n")):
            own_indent = indent + line[: len(line) - len(line.lstrip(" \t"))].encode()
            if number:
                yield Piece(b"\n" + (indent if line else b""))
            parts = VARIABLE.split(line)
            for position, part in enumerate(parts):
                if position % 2 == 0:
                    yield Piece(part.encode())
                elif where := match.capture_ranges.get(part):
                    around = parts[position - 1][-1:] + parts[position + 1][:1]
                    span = self._up_to_brackets(*self.span(where), around.encode())
                    kind = self._kind_at(*self.span(where))
                    yield Piece(self._captured(*span, own_indent), kind=kind)

    def _kind_at(self, start: int, end: int) -> str | None:
        node = self._tree.descendant_for_byte_range(start, end)
        return node.type if node and node.is_named and node.byte_range == (start, end) else None

    def _is_whole_body(self, start: int, end: int) -> bool:
        """Whether the next statement would take its place, as after an `if` without braces."""
        node = self._tree.descendant_for_byte_range(start, end)
        if not (node and (parent := node.parent)):
            return False
        return parent.type == "else_clause" or node in map(parent.child_by_field_name, _BODY_FIELDS)

    def _up_to_brackets(self, start: int, end: int, brackets: bytes) -> tuple[int, int]:
        """What moves from between two brackets to between their like keeps its line breaks."""
        opening, closing = start - 1, _SPACE.match(self._source, end)
        while opening > 0 and self._source[opening : opening + 1].isspace():
            opening -= 1
        if not closing or brackets not in (b"()", b"[]", b"{}"):
            return start, end
        is_between = self._source[opening : opening + 1] + closing[1] == brackets
        return (opening + 1, closing.start(1)) if is_between else (start, end)

    def _captured(self, start: int, end: int, indent: bytes) -> bytes:
        """A capture's text, whose further lines keep their relative indent outside strings."""
        first = bisect_right(self._starts, start)
        lines, before = self._source[start:end].split(b"\n"), self._indent(first)
        for number, line in enumerate(lines[1:] if before != indent else (), 1):
            is_blank = not line.strip() and number < len(lines) - 1
            is_movable = line.startswith(before) and not is_blank
            if is_movable and not self._is_in_string(self._starts[first - 1 + number]):
                lines[number] = indent + line[len(before) :]
        return b"\n".join(lines)

    def _is_in_string(self, offset: int) -> bool:
        node = self._tree.descendant_for_byte_range(offset - 1, offset)
        while node and not LITERAL.search(node.type):
            node = node.parent
        return node is not None and node.type != "concatenated_string"

    def _words(self, start: int, end: int) -> list[str]:
        return _WORD.findall(self._source[start:end].decode(errors="replace"))

    def _indent(self, line: int) -> bytes:
        found = _INDENT.match(self._lines[line - 1])
        return found[0] if found else b""

    def _offset(self, line: int, column: int) -> int:
        if line > len(self._lines):
            raise changed_since_plan(self._path)
        # No character takes more than four bytes.
        before = self._lines[line - 1][: 4 * column].decode(errors="replace")[: column - 1]
        return self._starts[line - 1] + len(before.encode())
