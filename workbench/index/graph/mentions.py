"""Where a function is passed as a value, or a property, constant or type is read.

`impact` asks this for thousands of names, so it parses only the files whose text shows such a
mention, and only up to a budget. Past that, the text alone has to do.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from workbench.index.view import View
from workbench.languages.facts import Use
from workbench.languages.table import language_of

if TYPE_CHECKING:
    from workbench.index.parsing.uses import UseFinder

MAX_PARSED_BYTES = 256 * 1024

_COMMENT_OR_IMPORT = re.compile(rb"\s*(#\s|//|/\*|\* |from \S+ import |import |use |class $|def $)")
_WORD_BYTE = re.compile(rb"[\w$\x80-\xff]")


class Mentions:
    def __init__(self, view: View) -> None:
        self.files_read = 0
        self._text = lru_cache(maxsize=512)(view.text)
        self._parsed: dict[str, UseFinder] = {}
        self._parsed_bytes = 0

    def of(self, name: str, path: str, *, after_dot: bool, may_parse: bool) -> Iterator[Use]:
        """Find a name's mentions. With `after_dot`, a bare name does not count."""
        self.files_read += 1
        text = self._text(path)
        renamed = re.findall(rb"%b\s+as\s+(\w+)" % re.escape(name.encode()), text)
        for spelling in dict.fromkeys([name, *map(bytes.decode, renamed)]):
            offsets = list(_uncalled(text, spelling.encode(), after_dot))
            if offsets and (finder := self._finder(path, text, may_parse)):
                uses = finder.uses(spelling)
                yield from (use for use in uses if use.role not in ("call", "definition", "import"))
            elif offsets:
                yield from _by_text(text, offsets)

    def close(self) -> None:
        """Free the texts and trees, which are too large to wait for the collector."""
        self._text.cache_clear()
        while self._parsed:
            self._parsed.popitem()[1].close()

    def _finder(self, path: str, text: bytes, may_parse: bool) -> "UseFinder | None":
        from workbench.index.parsing.uses import UseFinder

        fits = self._parsed_bytes + len(text) <= MAX_PARSED_BYTES
        if path not in self._parsed and may_parse and fits and (language := language_of(path)):
            self._parsed[path] = UseFinder(language, text)
            self._parsed_bytes += len(text)
        return self._parsed.get(path)


def _uncalled(text: bytes, name: bytes, after_dot: bool) -> Iterator[int]:
    for match in re.finditer(rb"%b(?![\w$]|[ \t]*\()" % re.escape(name), text):
        start = match.start()
        before = text[start - 1 : start]
        if before in (b".", b":", b">") if after_dot else not _WORD_BYTE.match(before):
            line_start = text.rfind(b"\n", max(0, start - 500), start) + 1
            if not (line_start and _COMMENT_OR_IMPORT.match(text, line_start, start)):
                yield start


def _by_text(text: bytes, offsets: list[int]) -> Iterator[Use]:
    line, counted_to = 1, 0
    for offset in offsets:
        line += text.count(b"\n", counted_to, offset)
        counted_to = offset
        yield Use(line, 1, offset, "read")
