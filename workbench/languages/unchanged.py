"""Leaving out the functions that an edit did not touch, so that a long file costs little."""

from itertools import takewhile

from workbench.languages.parser import shared_parse
from workbench.languages.suites import descendants

FUNCTIONS = frozenset(
    {"function_definition", "function_declaration", "function_item", "func_literal"}
    | {"method_definition", "method_declaration", "arrow_function"}
)


def without_unchanged_bodies(grammar: str, before: bytes, after: bytes) -> tuple[bytes, bytes]:
    """Both versions, with the functions above and below all edits emptied. Positions still hold."""
    root = shared_parse(grammar, after).root_node
    if root.has_error:
        return before, after
    first_edit = len(_same_start(before.splitlines(True), after.splitlines(True)))
    rests = (source[first_edit:][::-1].splitlines(True) for source in (before, after))
    same_end = _same_start(*rests)
    # An edit beside a function may add lines to it, or take some away.
    above, below = len(after[:first_edit].rstrip()), len(after) - len(same_end.rstrip())
    old, new = bytearray(before), bytearray(after)
    for function in descendants(root, FUNCTIONS):
        body = function.child_by_field_name("body")
        is_touched = function.start_byte <= below and function.end_byte >= above
        if body and body.type.endswith("block") and not is_touched:
            start, end = body.byte_range
            empty = _emptied(after[start:end], grammar)
            shift = len(before) - len(after) if start > below else 0
            old[start + shift : end + shift] = new[start:end] = empty
    return bytes(old), bytes(new)


def _same_start(lines: list[bytes], others: list[bytes]) -> bytes:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(lines, others, strict=False))
    return b"".join(line for line, _ in pairs)


def _emptied(body: bytes, grammar: str) -> bytes:
    """As many bytes and lines. A comment fills them, which is quicker to parse than spaces."""
    breaks = b"\n" * body.count(b"\n")
    start, end = (b"0#", breaks) if grammar == "python" else (b"{//", breaks + b"}")
    room = len(body) - len(start + end)
    return start + b"-" * room + end if breaks and room >= 0 else body
