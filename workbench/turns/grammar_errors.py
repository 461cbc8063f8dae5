"""The errors that tree-sitter finds, less those that were there before or are its own."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from workbench.index.parsing.languages import Language
from workbench.index.parsing.parser import parse

MOST_COMPARED = 500

_TYPESCRIPT_GAPS = (
    rb"\bexport\s+type\s*\*|\bimport\s+(?:defer|source)\b|\baccessor\b|\busing\b|\bimport\s*\("
    rb"|[<,]\s*(?:in|out)\s+\w|\b(?:with|assert)\s*\{|\babstract\s+override\b|\bglobal\s*\{"
    rb"|^\s*<\w|&\w*[=\s<]"
)
# Valid code that the grammars reject. An error on such a line says nothing.
_GAPS = {
    "python": rb"\b(?:type|def|class)\s+\w+\s*\[|\bexcept\b.*,|\blazy\s"
    rb"|\b(?:[tT][rR]?|[rR][tT])[\"']",
    "typescript": _TYPESCRIPT_GAPS,
    "tsx": _TYPESCRIPT_GAPS,
}
# Macros, or the grammar's age, make most errors in these false, but brackets must still pair.
_BRACKETS_ONLY = ("c", "cpp", "csharp", "kotlin")


class GrammarError(NamedTuple):
    message: str
    line: int
    column: int
    source_line: bytes


def new_errors(language: Language, before: bytes | None, after: bytes) -> list[GrammarError]:
    errors = _errors(language, after)
    earlier = _errors(language, before) if errors and before else []
    # An old error may have moved, and its line may have been edited.
    for key in (lambda e: (e.message, e.source_line.strip()), lambda e: e.message):
        errors, earlier = _without(errors, earlier, key), _without(earlier, errors, key)
    return errors


def _without(
    errors: list[GrammarError], others: list[GrammarError], key: Callable[[GrammarError], object]
) -> list[GrammarError]:
    spare = Counter(map(key, others))
    kept = []
    for error in errors:
        spare[key(error)] -= 1
        if spare[key(error)] < 0:
            kept.append(error)
    return kept


def _errors(language: Language, source: bytes) -> list[GrammarError]:
    source = source.removeprefix(codecs.BOM_UTF8)
    root = parse(language, source).root_node
    if not root.has_error:
        return []
    errors = [_describe(node, source) for node in islice(_innermost(root), MOST_COMPARED)]
    gaps = _GAPS.get(language.name)
    doubtful = language.name in _BRACKETS_ONLY or (
        gaps and any(re.search(gaps, error.source_line) for error in errors)
    )
    if doubtful and _brackets_pair(root):
        # Recovering from one false error often leaves others on later lines.
        return []
    return errors


def _innermost(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        node = stack.pop()
        if faulty := [child for child in node.children if child.has_error or child.is_missing]:
            stack += reversed(faulty)
        else:
            yield node


def _brackets_pair(root: Node) -> bool:
    tally: Counter[str] = Counter()
    stack = [root]
    while stack:
        node = stack.pop()
        stack += node.children
        if not (node.is_named or node.is_missing):
            tally.update(node.type)
    return all(tally[opening] == tally[closing] for opening, closing in ("()", "[]", "{}"))


def _describe(node: Node, source: bytes) -> GrammarError:
    start = source.rfind(b"\n", 0, node.start_byte) + 1
    line = source[max(start, node.start_byte - 200) : node.start_byte + 200].partition(b"\n")[0]
    text = source[node.start_byte : node.end_byte][:200].decode(errors="replace").strip()
    if node.is_missing:
        message = f"missing `{node.type}`"
    else:
        message = f"cannot parse `{text.splitlines()[0][:40]}`" if text else "invalid syntax"
    column = len(source[start : node.start_byte].decode(errors="replace")) + 1
    return GrammarError(message, node.start_point[0] + 1, column, line)
