"""Source, templates and settings that the index cannot read, and the names that they hold."""

import re
from collections.abc import Mapping

from workbench.core.file_io import read_or_empty
from workbench.files.stamps import NEVER_EQUAL

MAX_SEARCHED_BYTES = 32 * 1024 * 1024
MAX_WORD_BYTES = 200
# A larger template or settings file is generated, or is data.
MAX_TEXT_BYTES = 1024 * 1024

_EXTENSIONS = frozenset(
    """astro clj cljs coffee cr cshtml d dart elm erb erl ex exs f90 fs fsx gradle groovy haml hs
    ipynb jl jsp lua m marko mdx ml mm nim pl pm pxd pxi pyx qml r razor rmd sc scala slim sol swift
    vb zig""".split()  # noqa: SIM905
)
_TEMPLATES = frozenset(
    """aspx djhtml eex ejs ftl gohtml gotmpl handlebars hbs heex htm html j2 jinja jinja2 liquid
    mako mjml mustache njk pt pug tera tmpl tpl twig vm xaml xhtml""".split()  # noqa: SIM905
)
_SETTINGS_AND_SCRIPTS = frozenset(
    """bash cfg cmake conf dockerfile feature gql graphql ini json justfile makefile mk procfile
    properties proto ps1 robot sh sql tf toml ui xml yaml yml zsh""".split()  # noqa: SIM905
)
_IN_TEMPLATE_FOLDER = re.compile(r"/templates/.*\.(?:txt|md|rst|tex|csv|svg)$")
# The key of a setting belongs to the file's own format.
_KEY = re.compile(rb"""^[ \t-]*+"?[\w-]++"?(?::\s|[ \t]*=)""", re.M)
_WORDS_ONLY = bytes(b if b > 127 or chr(b).isalnum() or b == ord("_") else 32 for b in range(256))
# A notebook is JSON, where a line's first word may follow the letter of an escape.
_ESCAPED_SPACE = re.compile(rb"\\[nrt]")


def words_of(text: bytes) -> list[bytes]:
    return text.translate(_WORDS_ONLY).split()


def may_hold_code(path: str) -> bool:
    """Whether a file may hold code. One without an extension may gain a `#!` line."""
    return "." not in path.rpartition("/")[2] or may_use_names(path)


def is_source(path: str) -> bool:
    return _ending(path) in _EXTENSIONS


def may_use_names(path: str) -> bool:
    """Whether a file is source, a template, a script or settings, and not prose or data."""
    ending = _ending(path)
    if ending in _SETTINGS_AND_SCRIPTS:
        return not path.endswith(("-lock.json", "-lock.yaml"))
    return ending in _EXTENSIONS or ending in _TEMPLATES or bool(_IN_TEMPLATE_FOLDER.search(path))


def _ending(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def _read_words(path: str) -> bytes:
    """Read a file's words, with a space on each side of each."""
    text = read_or_empty(path, MAX_SEARCHED_BYTES if is_source(path) else MAX_TEXT_BYTES)
    if _ending(path) in _SETTINGS_AND_SCRIPTS:
        text = _KEY.sub(b" ", text)
    words = set(words_of(_ESCAPED_SPACE.sub(b" ", text)))
    return b" %b " % b" ".join(word for word in words if len(word) <= MAX_WORD_BYTES)


class UnsupportedWords:
    """Remembers the words of each such file, by its signature."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[int, bytes]] = {}

    def files_holding(self, name: str, signatures: Mapping[str, int]) -> list[str]:
        wanted = [b" %b " % word for word in words_of(name.encode(errors="replace"))]
        paths = list(signatures) if wanted else []
        for word in wanted:
            paths = [path for path in paths if word in self._words(path, signatures[path])]
        return paths

    def _words(self, path: str, signature: int) -> bytes:
        known, words = self._known.get(path, (NEVER_EQUAL, b""))
        if known == NEVER_EQUAL or known != signature:
            words = _read_words(path) if may_use_names(path) else b""
            self._known[path] = (signature, words)
        return words
