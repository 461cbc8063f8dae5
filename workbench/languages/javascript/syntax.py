"""What the JavaScript and TypeScript grammars reject, though it is valid."""

import re

from workbench.languages.javascript.typescript import tag_type_arguments
from workbench.languages.reading.respelling import without
from workbench.languages.syntax_rules import Mistake, SyntaxRules

_SCRIPT = r"\bimport\s+(?:defer|source)\b|\b(?:accessor|using)\b|\b(?:with|assert)\s*\{"
_TYPESCRIPT = (
    _SCRIPT + r"|\bexport\s+type\s*\*|\bimport\s*\(|(?:^|[<,])\s*(?:in|out)\s+\w|\bglobal\s*\{"
    r"|\babstract\s+override\b|\bexport\s+default\s+function\s*[(<]|^\s*[&|]\s"
    r"|\bkeyof\s+readonly\b"
    # Words that are keywords only in some places, used as a label or a member.
    r"|(?:^|[\[,{;])\s*(?:abstract|any|boolean|keyof|never|number|object|readonly|string|symbol"
    r"|unique|unknown|void|infer|asserts|in_\w*|instanceof_\w*)\??:"
)
# The grammar joins a generic call signature to the member above it, and fails further on.
_CALL_SIGNATURE = rb"\n[ \t]*<(?:\r?\n|const |\w+(?:,|>\(| extends | = ))"


class JavaScriptSyntax(SyntaxRules):
    def __init__(self) -> None:
        checkers = (["node", "--input-type=module", "--check"], ["node", "--check"])
        super().__init__(_SCRIPT, checkers=checkers)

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
    def __init__(self) -> None:
        super().__init__(_TYPESCRIPT, _CALL_SIGNATURE)

    def respelt(self, source: bytes) -> bytes:
        source = source.replace(b"&", b"|")
        source = re.sub(rb"""\bimport\((["'])[^"'\n]*\1\)""", lambda m: b"_" * len(m[0]), source)
        return without(source, tag_type_arguments(source))
