"""Where the grammars reject valid code, so that an error there proves nothing."""

import re
from collections import Counter

from tree_sitter import Node

_SCRIPT = (
    r"\bimport\s+(?:defer|source)\b|\b(?:accessor|using)\s+[\w#]|\b(?:with|assert)\s*\{"
    r"|<\w.*[^&]&[^&]|^[^=(]*\w &\s"
)
_TYPESCRIPT = (
    _SCRIPT + r"|\bexport\s+type\s*\*|\bimport\s*\(|(?:^|[<,])\s*(?:in|out)\s+\w|\bglobal\s*\{"
    r"|\babstract\s+override\b|\bexport\s+default\s+function\s*[(<]|^\s*[&|]\s"
    # Words that are keywords only in some places, used as a label or a member.
    r"|(?:^|[\[,{;])\s*(?:abstract|any|boolean|keyof|never|number|object|readonly|string|symbol"
    r"|unique|unknown|void|infer|asserts|in_\w*|instanceof_\w*)\??:"
)
_GAPS = {
    "python": r"\b(?:type|def|class)\s+\w+\s*\[|\bexcept\b.*,|\blazy\s|\b(?i:tr?|rt)[\"']",
    "javascript": _SCRIPT,
    "typescript": _TYPESCRIPT,
    "tsx": _TYPESCRIPT,
    "java": r"\bcase\b|\binstanceof\b|\bimport\s+module\b|\b(?:super|this)\(|@\w+\s*\.\.\.",
    "rust": r"\bsafe\s|\bunsafe\s*(?:extern\b|\()|\buse\s*<|\basync\s+(?:move\s*)?\||\braw\b|[$~]",
}
_CALL_SIGNATURE = rb"\n[ \t]*<(?:\r?\n|const |\w+(?:,|>\(| extends | = ))"
# Macros, or the grammar's age, make most errors in these false.
_BRACKETS_ONLY = ("c", "cpp", "csharp", "kotlin")
_NOT_C_CODE = (
    rb"""(?sm)/\*.*?(?:\*/|\Z)|//[^\n]*|\bR"(\w{0,16})\(.*?(?:\)\1"|\Z)"""
    rb"""|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n]){1,4}'|^[ \t]*\#[ \t]*define(?:\\\r?\n|[^\n])*+"""
)


def is_misread(language: str, statement: bytes) -> bool:
    """The grammar joins a generic call signature to the member above it, and fails further on."""
    return language in ("typescript", "tsx") and bool(re.search(_CALL_SIGNATURE, statement))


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
    else:
        stack = [root]
        while stack:
            node = stack.pop()
            stack += node.children
            if not (node.is_named or node.is_missing):
                tally.update(node.type)
    return all(tally[opening] == tally[closing] for opening, closing in ("()", "[]", "{}"))
