"""The errors that tree-sitter finds, less those that were there before or are its own."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from workbench.languages.language import Language
from workbench.languages.parser import parse

MAX_COMPARED_ERRORS = 500
MAX_NEARBY_BYTES = 200


class GrammarError(NamedTuple):
    message: str
    line: int
    column: int
    source_line: str
    doubtful: bool
    statement: int
    """Which top-level statement holds it."""


def new_errors(language: Language, before: bytes | None, after: bytes) -> list[GrammarError]:
    errors, paired = _errors(language, after)
    earlier, was_paired = _errors(language, before) if errors and before else ([], True)
    # An old error may have moved, and its line may have been edited.
    for key in (lambda e: (e.message, e.source_line), lambda e: (e.message, e.doubtful)):
        errors, earlier = _without(errors, earlier, key), _without(earlier, errors, key)
    # Recovering from one false error often leaves others in the same statement.
    suspect = {error.statement for error in errors if error.doubtful}
    sure = [error for error in errors if error.statement not in suspect]
    return sure or (errors if was_paired and not paired else [])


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


def _errors(language: Language, source: bytes) -> tuple[list[GrammarError], bool]:
    """Find the grammar's errors, and whether the brackets pair."""
    source = source.removeprefix(codecs.BOM_UTF8)
    root = parse(language.grammar, source).root_node
    if not root.has_error:
        return [], True
    readings = [_read(language, root, source)]
    if (plainer := language.syntax_rules().respelt(source)) != source:
        readings.insert(0, _read(language, parse(language.grammar, plainer).root_node, source))
    return min(readings, key=lambda reading: len(reading[0]))


def _read(language: Language, root: Node, source: bytes) -> tuple[list[GrammarError], bool]:
    errors: list[GrammarError] = []
    misread = False
    for number, statement in enumerate([root] if root.is_error else root.children):
        if statement.has_error and len(errors) < MAX_COMPARED_ERRORS:
            # A misread statement ends early, and its remains spoil those that follow.
            text = source[statement.start_byte : statement.end_byte]
            misread |= bool(
                language.misread_statement and re.search(language.misread_statement, text)
            )
            for node in islice(_innermost(statement), MAX_COMPARED_ERRORS):
                error = _describe(language.syntax_gaps, node, source, number)
                errors.append(error._replace(doubtful=True) if misread else error)
    return errors, language.syntax_rules().brackets_pair(root, source)


def _innermost(top: Node) -> Iterator[Node]:
    stack = [top]
    while stack:
        node = stack.pop()
        if faulty := [child for child in node.children if child.has_error or child.is_missing]:
            stack += reversed(faulty)
        else:
            yield node


def _describe(gaps: str | None, node: Node, source: bytes, statement: int) -> GrammarError:
    at = node.start_byte
    start = source.rfind(b"\n", 0, at) + 1
    nearby = source[max(start, at - MAX_NEARBY_BYTES) : at + MAX_NEARBY_BYTES]
    line = nearby.decode(errors="replace").partition("\n")[0]
    text = source[at : min(node.end_byte, at + MAX_NEARBY_BYTES)].decode(errors="replace").strip()
    if node.is_missing:
        message = f"missing `{node.type}`"
    else:
        message = f"cannot parse `{text.splitlines()[0][:40]}`" if text else "invalid syntax"
    return GrammarError(
        message=message,
        line=node.start_point[0] + 1,
        column=len(source[start:at].decode(errors="replace")) + 1,
        source_line=line.strip(),
        doubtful=bool(gaps and re.search(gaps, line)),
        statement=statement,
    )
