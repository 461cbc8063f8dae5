"""Where the grammars reject valid code, so that an error there proves nothing."""

import re
from collections import Counter

from tree_sitter import Node

_SCRIPT = r"\bimport\s+(?:defer|source)\b|\b(?:accessor|using)\b|\b(?:with|assert)\s*\{"
_TYPESCRIPT = (
    _SCRIPT + r"|\bexport\s+type\s*\*|\bimport\s*\(|(?:^|[<,])\s*(?:in|out)\s+\w|\bglobal\s*\{"
    r"|\babstract\s+override\b|\bexport\s+default\s+function\s*[(<]|^\s*[&|]\s"
    r"|\bkeyof\s+readonly\b"
    # Words that are keywords only in some places, used as a label or a member.
    r"|(?:^|[\[,{;])\s*(?:abstract|any|boolean|keyof|never|number|object|readonly|string|symbol"
    r"|unique|unknown|void|infer|asserts|in_\w*|instanceof_\w*)\??:"
)
_GAPS = {
    "python": r"\b(?:type|def|class)\s+\w+\s*\[|\bexcept\b.*,|\blazy\s|\b(?i:tr?|rt)[\"']"
    r"|\*.*\bfor\b",
    "go": r"\bnew\(",
    "ruby": r"\bdef\s.*\s=\s",
    "php": r"\bclone\s*\(|\((?:void|set)\)|\bfinal\s.*\$",
    "javascript": _SCRIPT,
    "typescript": _TYPESCRIPT,
    "tsx": _TYPESCRIPT,
    "java": r"\bcase\b|\binstanceof\b|\bimport\s+module\b|\b(?:super|this)\(|@\w+\s*\.\.\.",
    "rust": r"\bsafe\s|\bunsafe\s*(?:extern\b|\()|\buse\s*<|\basync\s+(?:move\s*)?\||\braw\b|[$~]",
}
# The grammar joins a generic call signature to the member above it, and fails further on.
_CALL_SIGNATURE = rb"\n[ \t]*<(?:\r?\n|const |\w+(?:,|>\(| extends | = ))"
_MISREAD = {
    "typescript": _CALL_SIGNATURE,
    "tsx": _CALL_SIGNATURE,
    "python": rb"\b(?:type|def|class)\s+\w+\s*\[\s*\n",
}
_TYPE_ARGUMENTS_BYTES = 2000
# Macros, or the grammar's age, make most errors in these false.
_BRACKETS_ONLY = ("c", "cpp", "csharp", "kotlin")
_NOT_C_CODE = (
    rb"""(?sm)/\*.*?(?:\*/|\Z)|//[^\n]*|\b(?:u8|[uUL])?R"(\w{0,16})\(.*?(?:\)\1"|\Z)"""
    rb"""|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n]){1,4}'"""
    rb"""|^[ \t]*\#[ \t]*(?:define|error|warning|pragma)(?:\\\r?\n|[^\n])*+"""
)


def respelt(language: str, source: bytes) -> bytes:
    """The source with forms that the grammar rejects put as ones it knows, each at its offset."""
    if language not in ("javascript", "typescript", "tsx"):
        return source
    # JSX text may hold a bare `&`, and `|` is valid wherever `&` is.
    source = source.replace(b"&", b"|")
    if language == "javascript":
        return source
    source = re.sub(rb"""\bimport\((["'])[^"'\n]*\1\)""", lambda m: b"_" * len(m[0]), source)
    plain = bytearray(source)
    for tag in re.finditer(rb">`", source):
        if start := _type_arguments_start(source, tag.start()):
            plain[start : tag.end() - 1] = re.sub(rb"[^\n]", b" ", source[start : tag.end() - 1])
    return bytes(plain)


def _type_arguments_start(source: bytes, end: int) -> int | None:
    """Where a template tag's type arguments open, as those of styled.div<Props>."""
    depth, floor = 0, max(0, end - _TYPE_ARGUMENTS_BYTES)
    for mark in reversed([*re.compile(rb"(?<!=)>|[<`]").finditer(source, floor, end + 1)]):
        depth += 1 if mark[0] == b">" else -1
        if mark[0] == b"`" or depth == 0:
            follows_name = re.fullmatch(rb"[\w$)]<", source[mark.start() - 1 : mark.end()])
            return mark.start() if follows_name else None
    return None


def is_misread(language: str, statement: bytes) -> bool:
    return language in _MISREAD and bool(re.search(_MISREAD[language], statement))


def is_doubtful(language: str, line: str) -> bool:
    gaps = _GAPS.get(language)
    return language in _BRACKETS_ONLY or bool(gaps and re.search(gaps, line))


def brackets_pair(language: str, root: Node, source: bytes) -> bool:
    """True of all valid code, whatever a grammar makes of it."""
    tally: Counter[str] = Counter()
    if language in ("c", "cpp"):
        code = re.sub(_NOT_C_CODE, b"", source)
        if re.search(rb"#\s*(?:el|if\s+0)", code):
            # Each branch may open the same bracket.
            return True
        tally.update(code.decode(errors="replace"))
    elif language == "kotlin" and b'$$"' in source:
        # In such a string `${` is text.
        return True
    else:
        stack = [root]
        while stack:
            node = stack.pop()
            stack += node.children
            if not (node.is_named or node.is_missing):
                tally.update(node.type)
    return all(tally[opening] == tally[closing] for opening, closing in ("()", "[]", "{}"))
