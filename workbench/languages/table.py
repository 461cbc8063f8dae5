"""The table of languages. A new one takes a folder and a row here."""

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

LANGUAGES: tuple[Language, ...] = (
    python.Python(),
    javascript.JavaScript(),
    javascript.TypeScript(),
    javascript.Tsx(),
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
_BY_NAME = {each.name: each for each in LANGUAGES}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(path[path.rfind(".") :].lower())


def language_named(name: str) -> Language | None:
    return _BY_NAME.get(name)
