"""Where the hits of a page end. rg's plain output gives only their starts."""

import re
from collections.abc import Sequence
from itertools import accumulate

from workbench.core import process
from workbench.core.tool import Context
from workbench.search.text.command import pattern_arguments
from workbench.search.text.model import TextMatch, TextParams


def set_ends(context: Context, params: TextParams, page: Sequence[tuple[TextMatch, int]]) -> None:
    """Takes each match with the position of its hit in its `text`."""
    if params.literal or re.fullmatch(r"[\w ]+", params.pattern):
        for match, _ in page:
            match.end_column = match.column + len(params.pattern)
    elif page:
        # Only rg knows its dialect, so it searches the page's few lines once more.
        lines = [f"{match.text}\n".encode() for match, _ in page]
        starts = accumulate(map(len, lines), initial=0)
        by_offset = {
            b"%d" % (start + len(match.text[:position].encode())): match
            for (match, position), start in zip(page, starts, strict=False)
        }

        def take(rows: list[bytes]) -> None:
            for row in rows:
                offset, _, hit = row.partition(b":")
                if match := by_offset.get(offset):
                    match.end_column = match.column + len(
                        hit.rstrip(b"\r").decode(errors="replace")
                    )

        flags = ["--no-config", "--text", "--encoding=none", "--only-matching", "--byte-offset"]
        process.run(
            ["rg", *flags, *pattern_arguments(params), "-"],
            cwd=context.roots.cwd,
            timeout=context.config.ripgrep.timeout_seconds,
            cancel=context.cancel,
            stdin=b"".join(lines),
            on_lines=take,
        )
