"""Source files that the index cannot read, so that an answer can say when they hold its name."""

import re
from collections.abc import Mapping

from workbench.core.file_io import read_regular
from workbench.files.stamps import NEVER_EQUAL

MAX_SEARCHED_BYTES = 32 * 1024 * 1024
MAX_WORD_BYTES = 200

_EXTENSIONS = frozenset(
    """astro clj cljs coffee cr cshtml d dart elm erb erl ex exs f90 fs fsx gradle groovy haml hs
    ipynb jl jsp lua m marko mdx ml mm nim pl pm pxd pxi pyx qml r razor rmd sc scala slim sol swift
    vb zig""".split()  # noqa: SIM905
)
_WORDS_ONLY = bytes(b if b > 127 or chr(b).isalnum() or b == ord("_") else 32 for b in range(256))
# A notebook is JSON, where a line's first word may follow the letter of an escape.
_ESCAPED_SPACE = re.compile(rb"\\[nrt]")


def words_of(text: bytes) -> list[bytes]:
    return text.translate(_WORDS_ONLY).split()


def may_hold_code(path: str) -> bool:
    """A file without an extension counts, since it may gain a `#!` line."""
    return "." not in path.rpartition("/")[2] or _is_source(path)


def _is_source(path: str) -> bool:
    return path.rpartition(".")[2].lower() in _EXTENSIONS


class UnsupportedWords:
    """Remembers the words of each such file, by its signature."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[int, bytes]] = {}

    def files_holding(self, name: str, signatures: Mapping[str, int]) -> list[str]:
        wanted = [b" %b " % word for word in words_of(name.encode(errors="replace"))]
        sources = sorted(filter(_is_source, signatures)) if wanted else []
        return [
            path
            for path in sources
            if all(word in self._words(path, signatures[path]) for word in wanted)
        ]

    def close(self) -> None:
        self._known.clear()

    def _words(self, path: str, signature: int) -> bytes:
        known, words = self._known.get(path, (NEVER_EQUAL, b""))
        if known == NEVER_EQUAL or known != signature:
            try:
                text = _ESCAPED_SPACE.sub(b" ", read_regular(path, MAX_SEARCHED_BYTES))
            except OSError:
                text = b""
            short = (word for word in set(words_of(text)) if len(word) <= MAX_WORD_BYTES)
            words = b" %b " % b" ".join(short)
            self._known[path] = (signature, words)
        return words
