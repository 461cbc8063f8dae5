"""What the JavaScript and TypeScript grammars reject, though it is valid."""

import re

from workbench.languages.syntax_rules import Mistake, SyntaxRules

MAX_TYPE_ARGUMENT_BYTES = 2000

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
        plain = bytearray(source)
        for tag in re.finditer(rb">`", source):
            if start := _type_arguments_start(source, tag.start()):
                end = tag.end() - 1
                plain[start:end] = re.sub(rb"[^\n]", b" ", source[start:end])
        return bytes(plain)


def _type_arguments_start(source: bytes, end: int) -> int | None:
    """Where a template tag's type arguments open, as those of styled.div<Props>."""
    depth, floor = 0, max(0, end - MAX_TYPE_ARGUMENT_BYTES)
    for mark in reversed([*re.compile(rb"(?<!=)>|[<`]").finditer(source, floor, end + 1)]):
        depth += 1 if mark[0] == b">" else -1
        if mark[0] == b"`" or depth == 0:
            follows_name = re.fullmatch(rb"[\w$)]<", source[mark.start() - 1 : mark.end()])
            return mark.start() if follows_name else None
    return None
