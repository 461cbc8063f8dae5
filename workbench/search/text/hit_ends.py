"""Where the hits of a page end. rg's plain output gives only their starts."""

import re
from collections.abc import Sequence
from itertools import accumulate

from workbench.core import process
from workbench.core.tool import Context
from workbench.search.text.command import pattern_arguments
from workbench.search.text.model import TextMatch, TextParams

Hits = Sequence[tuple[TextMatch, int]]
"""Each match with the position of its hit in its `text`."""

# What Python and rg read alike. No group is repeated, so Python cannot backtrack for long.
_ATOM = r"""[\w ,:;=<>"'/@#!%.-]|\\[wsdWSD.()\[\]{}*+?|$^\\]|\[\^?\w(?:-?\w)*\]"""
_COMMON_DIALECT = re.compile(rf"(?:(?:{_ATOM})[*+?]?|\\b|[|()^$])+")
MAX_SIMPLE_PATTERN_LENGTH = 100
MAX_REPEATS = 2
MAX_ALTERNATIVES = 8


def set_ends(context: Context, params: TextParams, page: Hits) -> None:
    if not page:
        return
    pattern = re.escape(params.pattern) if params.literal else params.pattern
    if not (params.literal or _is_simple(pattern)):
        _ask_rg(context, params, page)
        return
    hit_at = re.compile(pattern, 0 if params.case_sensitive else re.IGNORECASE).match
    for match, start in page:
        if hit := hit_at(match.text, start):
            match.end_column = match.column + hit.end() - start


def _is_simple(pattern: str) -> bool:
    return (
        len(pattern) <= MAX_SIMPLE_PATTERN_LENGTH
        and sum(map(pattern.count, "*+?")) <= MAX_REPEATS
        and pattern.count("|") < MAX_ALTERNATIVES
        and _COMMON_DIALECT.fullmatch(pattern) is not None
    )


def _ask_rg(context: Context, params: TextParams, page: Hits) -> None:
    """Search the page's few lines once more, which costs a process."""
    lines = [f"{match.text}\n".encode() for match, _ in page]
    offsets = accumulate(map(len, lines), initial=0)
    by_offset = {
        b"%d" % (offset + len(match.text[:start].encode())): match
        for (match, start), offset in zip(page, offsets, strict=False)
    }

    def take(rows: list[bytes]) -> None:
        for row in rows:
            offset, _, hit = row.removesuffix(b"\r").partition(b":")
            if match := by_offset.get(offset):
                match.end_column = match.column + len(hit.decode(errors="replace"))

    flags = ["--no-config", "--text", "--encoding=none", "--only-matching", "--byte-offset"]
    process.run(
        ["rg", *flags, *pattern_arguments(params), "-"],
        cwd=context.roots.cwd,
        timeout=context.config.ripgrep.timeout_seconds,
        cancel=context.cancel,
        stdin=b"".join(lines),
        on_lines=take,
    )
