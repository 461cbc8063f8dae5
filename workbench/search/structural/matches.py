"""One line of ast-grep's JSON as a match."""

import msgspec

from workbench.search.structural.model import Range, StructuralMatch

MAX_TEXT = 10_000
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
    marked = found.range.start.line == 0 and found.lines.startswith(BOM)
    variables = found.meta_variables
    nodes = {name: [node] for name, node in variables.single.items()} | variables.multi
    nodes.pop("secondary", None)  # ast-grep's own name for what `has` or `inside` matched
    texts = {name: _source_of(each, found) for name, each in nodes.items()} | variables.transformed
    where = _range([found], marked)
    match = StructuralMatch(
        path,
        where.line,
        where.column,
        where.end_line,
        where.end_column,
        _plain(found.text),
        found.language.lower(),
        captures={name: _plain(texts[name]) for name in sorted(texts)},
        capture_ranges={name: _range(nodes[name], marked) for name in sorted(nodes) if nodes[name]},
        text_cut=len(found.text) > MAX_TEXT,
    )
    if from_rule:
        match.rule_id, match.severity, match.note = found.rule_id, found.severity, found.note
        match.message = found.message and _plain(found.message)
        match.replacement = found.replacement and _plain(found.replacement)
    return match


def _plain(text: str) -> str:
    if len(text) <= MAX_TEXT and "\r" not in text:
        return text
    kept = text[:MAX_TEXT].replace("\r\n", "\n").removesuffix("\r")
    return kept + "…" if len(text) > MAX_TEXT else kept


def _range(nodes: list[_Node], marked: bool) -> Range:
    """ast-grep counts from 0, and takes a byte order mark for a character."""
    start, end = nodes[0].range.start, nodes[-1].range.end
    first, last = start.column + 1, end.column + 1
    if marked:
        first, last = (max(1, at.column + bool(at.line)) for at in (start, end))
    return Range(start.line + 1, first, end.line + 1, last - nodes[-1].text.endswith("\r"))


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
