"""The decorators, attributes and doc comments that belong to a definition."""

import re
from collections.abc import Iterable

from workbench.languages.language import Language
from workbench.languages.reading.captures import Captures

_SPACE_AND_COMMENTS = re.compile(r"(?>(?:\s+|//[^\n]*|#(?![\[!])[^\n]*|/\*.*?\*/)*)", re.S | re.A)
_TO_NEXT_LINE = re.compile(r"[ \t\r]*\n?[ \t]*")
_INDENT = " \t\xef\xbb\xbf"  # with the bytes of a BOM
MAX_INDENT = 200


class Attachments:
    def __init__(
        self,
        language: Language,
        captures: Captures,
        raw: str,
        more_attributes: Iterable[tuple[int, int, int]],
    ) -> None:
        self.before: dict[int, tuple[int, int, str]] = {}
        """By the offset of what follows one: its offset, its row, and an attribute's text."""
        self.after: dict[int, tuple[int, str]] = {}
        """By the offset of an attribute: the offset of what follows it, and its text."""
        # Where any comment may be documentation, a blank line says that it is not.
        marked = len(language.doc_comments[0]) > 1
        gap = (_SPACE_AND_COMMENTS if marked else _TO_NEXT_LINE).match
        comments = [(node.start_byte, node) for node in captures.nodes("comment")]
        reached = -1
        for start, node in sorted(comments, key=lambda comment: comment[0]):
            if start < reached or not raw.startswith(language.doc_comments, start):
                continue
            row, column = node.start_point
            trails_code = column > MAX_INDENT or raw[start - column : start].strip(_INDENT)
            if not trails_code and node.end_byte > start and (found := gap(raw, node.end_byte)):
                reached = found.end()
                self.before[reached] = (start, row, "")
        attributes = [(*n.byte_range, n.start_point[0]) for n in captures.nodes("attribute")]
        for start, end, row in (*attributes, *more_attributes):
            if end > start and (found := _SPACE_AND_COMMENTS.match(raw, end)):
                text = raw[start : min(end, start + 200)]
                self.before[found.end()] = (start, row, text)
                self.after[start] = (found.end(), text)

    def around(self, start: int, row: int) -> tuple[int, int, str]:
        """Find an item's first row, the start of its signature, and its attributes."""
        attributes = ""
        offset = start
        while offset in self.before:
            offset, row, text = self.before[offset]
            attributes += text
        while start in self.after:
            start, text = self.after[start]
            attributes += text
        return row, start, attributes
