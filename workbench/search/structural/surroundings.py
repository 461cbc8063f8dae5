"""The lines around the matches of a page."""

from collections.abc import Sequence
from itertools import groupby

from workbench.core.file_io import read_regular
from workbench.core.text import around, source_lines
from workbench.search.structural.model import StructuralMatch
from workbench.search.structural.screening import MAX_FILE_BYTES


def add_surroundings(matches: Sequence[StructuralMatch], before: int, after: int) -> None:
    """Read here and not by ast-grep, which would copy them into every match off the page too."""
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
