"""What the JavaScript and TypeScript grammars reject, though it is valid."""

import re

from workbench.languages.javascript.typescript import tag_type_arguments
from workbench.languages.reading.respelling import without
from workbench.languages.syntax_rules import Mistake, SyntaxRules


class JavaScriptSyntax(SyntaxRules):
    def settled(self, before: bytes | None, after: bytes) -> list[Mistake] | None:
        # Flow's types are no JavaScript.
        return [] if re.search(rb"@(?:no)?flow\b", after[:2000]) else None

    def respelt(self, source: bytes) -> bytes:
        # JSX text may hold a bare `&`, and `|` is valid wherever `&` is.
        return source.replace(b"&", b"|")


class ComponentSyntax(SyntaxRules):
    def settled(self, before: bytes | None, after: bytes) -> list[Mistake] | None:
        return []  # the grammar sees only parts of the file


class TypeScriptSyntax(SyntaxRules):
    def respelt(self, source: bytes) -> bytes:
        source = source.replace(b"&", b"|")
        source = re.sub(rb"""\bimport\((["'])[^"'\n]*\1\)""", lambda m: b"_" * len(m[0]), source)
        return without(source, tag_type_arguments(source))
