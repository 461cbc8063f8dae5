"""The table of languages. A new one takes a folder and a row here."""

import os

from workbench.languages import (
    c,
    cpp,
    csharp,
    go,
    java,
    javascript,
    kotlin,
    php,
    python,
    ruby,
    rust,
)
from workbench.languages.language import Language

MAX_SHEBANG_BYTES = 200

LANGUAGES: tuple[Language, ...] = (
    python.Python(),
    javascript.JavaScript(),
    javascript.TypeScript(),
    javascript.Tsx(),
    javascript.Vue(),
    javascript.Svelte(),
    rust.Rust(),
    go.Go(),
    java.Java(),
    c.C(),
    cpp.Cpp(),
    csharp.CSharp(),
    ruby.Ruby(),
    php.Php(),
    kotlin.Kotlin(),
)

_BY_EXTENSION = {extension: each for each in LANGUAGES for extension in each.extensions}
_BY_INTERPRETER = {name: each for each in LANGUAGES for name in each.interpreters}
_BY_NAME = {each.name: each for each in LANGUAGES}


def language_of(path: str, content: bytes | None = None) -> Language | None:
    """Tell a file's language by its extension, or else by the `#!` line of its content."""
    dot = path.rfind(".")
    if dot > path.rfind("/"):
        return _BY_EXTENSION.get(path[dot:].lower())
    start = _start_of(path) if content is None else content[:MAX_SHEBANG_BYTES]
    line = start.decode("utf-8-sig", "replace").partition("\n")[0]
    words = line[2:].split() if line.startswith("#!") else []
    programs = (word.rpartition("/")[2].rstrip("0123456789.") for word in words)
    return next(filter(None, map(_BY_INTERPRETER.get, programs)), None)


def family_of(path: str) -> str:
    language = language_of(path)
    return (language.family or language.name) if language else ""


def _start_of(path: str) -> bytes:
    # Reading a FIFO would take another reader's data, and a link may lead outside the roots.
    if not os.path.isabs(path) or not os.path.isfile(path):
        return b""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
            return file.read(MAX_SHEBANG_BYTES)
    except OSError:
        return b""


def language_named(name: str) -> Language | None:
    return _BY_NAME.get(name)
