"""Finding long runs of Python comment lines, which the grammar scans to their end at each line."""

import re
from collections.abc import Iterator

MAX_RUN_LINES = 200
MAX_SCANNED_BYTES = 100_000_000

_IDLE_LINE = rb"[ \t\f]*+(?:#[^\n]*+|\\?\r?)\n"
_RUN = re.compile(rb"\n(?>(?:%b){2,})" % _IDLE_LINE)
# A closing quote is optional, so that no text is scanned twice.
_RUN_OR_STRING = re.compile(
    rb"(?P<run>%b)|#[^\n]*" % _RUN.pattern
    + rb'|"""(?:[^"\\]+|\\.|"(?!""))*(?:""")?'
    + rb"|'''(?:[^'\\]+|\\.|'(?!''))*(?:''')?"
    + rb"""|"(?:[^"\\\n]+|\\\r?.)*"?|'(?:[^'\\\n]+|\\\r?.)*'?""",
    re.DOTALL,
)


def long_comment_runs(source: bytes) -> Iterator[tuple[int, int]]:
    """The offsets of each run outside a string, less its first and last line."""
    if not any(map(_is_long, _RUN.findall(source))):
        return
    for found in _RUN_OR_STRING.finditer(source):
        if found["run"] and _is_long(found["run"]):
            start, end = found.span()
            yield source.index(b"\n", start + 1) + 1, source.rindex(b"\n", start, end - 1) + 1


def stalls_the_grammar(source: bytes) -> bool:
    """Whether a parser that cannot pass over the runs, as ast-grep's, would take seconds."""
    if source.count(b"#") + source.count(b"\\") <= MAX_RUN_LINES:
        return False
    runs = (source[start:end] for start, end in long_comment_runs(source))
    return sum(len(run) * run.count(b"\n") // 2 for run in runs) > MAX_SCANNED_BYTES


def _is_long(run: bytes) -> bool:
    return run.count(b"\n") > MAX_RUN_LINES and bool(run.strip())
