"""One line of ast-grep's JSON as a match, and the lines around it."""

from collections.abc import Sequence
from itertools import groupby

import msgspec

from workbench.core.file_io import read_regular
from workbench.core.text import around, source_lines
from workbench.search.structural.model import Range, StructuralMatch
from workbench.search.structural.screening import MAX_FILE_BYTES

MAX_TEXT_LENGTH = 10_000
BOM = "\ufeff"


class _Position(msgspec.Struct):
    line: int
    column: int


class _Bytes(msgspec.Struct):
    start: int
    end: int


class NodeRange(msgspec.Struct, rename="camel"):
    byte_offset: _Bytes
    start: _Position
    end: _Position


class _Node(msgspec.Struct):
    text: str
    range: NodeRange


class _Variables(msgspec.Struct):
    single: dict[str, _Node] = {}
    multi: dict[str, list[_Node]] = {}
    transformed: dict[str, str] = {}


class _Match(_Node, rename="camel"):
    lines: str
    language: str
    meta_variables: _Variables = msgspec.field(default_factory=_Variables)
    rule_id: str | None = None
    severity: str | None = None
    message: str | None = None
    note: str | None = None
    replacement: str | None = None


_decode = msgspec.json.Decoder(_Match).decode


def to_match(line: bytes, path: str, *, from_rule: bool) -> StructuralMatch:
    found = _decode(line)
    has_bom = found.range.start.line == 0 and found.lines.startswith(BOM)
    variables = found.meta_variables
    nodes = {name: [node] for name, node in variables.single.items()} | variables.multi
    nodes.pop("secondary", None)  # ast-grep's own name for what `has` or `inside` matched
    texts = {name: _source_of(each, found) for name, each in nodes.items()} | variables.transformed
    where = _range([found], has_bom)
    match = StructuralMatch(
        path,
        where.line,
        where.column,
        where.end_line,
        where.end_column,
        _plain(found.text),
        found.language.lower(),
        captures={name: _plain(texts[name]) for name in sorted(texts)},
        capture_ranges={
            name: _range(nodes[name], has_bom) for name in sorted(nodes) if nodes[name]
        },
        text_cut=len(found.text) > MAX_TEXT_LENGTH,
    )
    if from_rule:
        match.rule_id, match.severity, match.note = found.rule_id, found.severity, found.note
        match.message = found.message and _plain(found.message)
        match.replacement = found.replacement and _plain(found.replacement)
    return match


def _plain(text: str) -> str:
    if len(text) <= MAX_TEXT_LENGTH and "\r" not in text:
        return text
    kept = text[:MAX_TEXT_LENGTH].replace("\r\n", "\n").removesuffix("\r")
    return kept + "…" if len(text) > MAX_TEXT_LENGTH else kept


def _range(nodes: list[_Node], has_bom: bool) -> Range:
    """Convert a range of ast-grep's, which counts from 0 and counts a byte order mark."""
    start, end = nodes[0].range.start, nodes[-1].range.end

    def column(at: _Position) -> int:
        return max(1, at.column) if has_bom and at.line == 0 else at.column + 1

    carriage_return = 1 if nodes[-1].text.endswith("\r") else 0
    return Range(start.line + 1, column(start), end.line + 1, column(end) - carriage_return)


def _source_of(nodes: list[_Node], match: _Node) -> str:
    if len(nodes) == 1:
        return nodes[0].text
    if nodes:
        whole = match.range.byte_offset
        start, end = nodes[0].range.byte_offset.start, nodes[-1].range.byte_offset.end
        if whole.start <= start and end <= whole.end:
            piece = match.text.encode()[start - whole.start : end - whole.start]
            return piece.decode(errors="replace")
    return " ".join(node.text for node in nodes)


def add_surroundings(matches: Sequence[StructuralMatch], before: int, after: int) -> None:
    """Add the lines around matches. ast-grep would copy them for those off the page too."""
    for path, group in groupby(matches, lambda match: match.path):
        try:
            source = read_regular(path, MAX_FILE_BYTES)
        except OSError:
            continue
        lines = [around(line, 1) for line in source_lines(source)]
        if not lines[-1]:
            lines.pop()
        for match in group:
            match.before = lines[max(0, match.line - 1 - before) : match.line - 1]
            match.after = lines[match.end_line : match.end_line + after]
