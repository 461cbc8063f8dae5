"""Reading each file before ast-grep does: can it match, and is it safe to hand over?

ast-grep parses a file whole, and holds all of its matches in memory, each with a copy of its
lines. On a minified file that grows with the square of the size.
"""

import errno
import os
from collections.abc import Iterator

import msgspec

from workbench.core.file_io import read_regular
from workbench.core.text import is_utf8
from workbench.files.walk import reason_of
from workbench.languages.comment_runs import stalls_the_grammar
from workbench.search.structural.languages import language_of
from workbench.search.structural.listing import Files
from workbench.search.structural.program import AstGrep
from workbench.search.structural.query import Query, RequiredWords
from workbench.search.structural.rules import SUPPRESSION

MAX_FILE_BYTES = 5_000_000
MAX_OUTPUT_BYTES = 128_000_000
"""Bytes of JSON that one file may make ast-grep hold."""
BYTES_PER_MATCH = 600
SOURCE_BYTES_PER_MATCH = 4
MIN_LONG_LINE_BYTES = 500
MAX_SCAN_RESULTS = 65_535
CHUNK_BYTES = 1 << 20


class DenseFile(msgspec.Struct, frozen=True):
    name: str
    max_matches: int
    has_suppressions: bool


class Screening(msgspec.Struct):
    """Only files that can match are in the lists."""

    plain: dict[str, int] = {}
    """With their sizes."""
    dense: list[DenseFile] = []
    skipped: dict[str, str] = {}


def screen(ast_grep: AstGrep, files: Files, query: Query) -> Screening:
    screening = Screening()
    cwd = os.path.join(ast_grep.cwd, "")
    for name, held in files.items():
        ast_grep.check()
        needs = [words for language in held.languages for words in query.needs(language)]
        if not needs:
            continue
        path = name if name.startswith("/") else cwd + name
        try:
            _classify(screening, name, read_regular(path, MAX_FILE_BYTES), needs, query)
        except FileNotFoundError:
            continue
        except UnicodeDecodeError:
            screening.skipped[name] = "not valid UTF-8"
        except OSError as error:
            if error.errno != errno.EFBIG or _large_file_can_match(ast_grep, path, needs):
                screening.skipped[name] = reason_of(error)
    return screening


def _classify(
    screening: Screening, name: str, content: bytes, needs: RequiredWords, query: Query
) -> None:
    if not content.isascii():
        content.decode()
    if not content or not any(all(word in content for word in words) for words in needs):
        return
    if not is_utf8(name):
        screening.skipped[name] = "name is not UTF-8"  # ast-grep takes no such argument
        return
    if language_of(name) == "python" and stalls_the_grammar(content):
        screening.skipped[name] = "has thousands of comment lines in a row"
        return
    # With no line over this length, even a match at every few bytes stays within the budget.
    harmless = MAX_OUTPUT_BYTES * SOURCE_BYTES_PER_MATCH // len(content) - BYTES_PER_MATCH
    long_lines = list(_long_line_lengths(content, max(MIN_LONG_LINE_BYTES, harmless)))
    match_size = BYTES_PER_MATCH + max(long_lines, default=0)
    at_worst = len(content) * BYTES_PER_MATCH + sum(length * length for length in long_lines)
    if at_worst // SOURCE_BYTES_PER_MATCH <= MAX_OUTPUT_BYTES or (
        query.words_are_in_matches
        and _occurrences(content, needs) * match_size <= MAX_OUTPUT_BYTES // 4
    ):
        screening.plain[name] = len(content)
    else:
        limit = min(MAX_OUTPUT_BYTES // match_size, MAX_SCAN_RESULTS)
        screening.dense.append(DenseFile(name, limit, SUPPRESSION in content))


def _occurrences(content: bytes, needs: RequiredWords) -> int:
    return sum(min(map(content.count, words), default=len(content)) for words in needs)


def _long_line_lengths(content: bytes, stride: int) -> Iterator[int]:
    position = 0
    while position + stride < len(content):
        end = content.rfind(b"\n", position, position + stride)
        if end < 0:
            end = content.find(b"\n", position)
            end = len(content) if end < 0 else end
            yield end - position
        position = end + 1


def _large_file_can_match(ast_grep: AstGrep, path: str, needs: RequiredWords) -> bool:
    absent = set[bytes]().union(*needs)
    overlap = max(map(len, absent), default=1)
    window = b""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            while not any(absent.isdisjoint(words) for words in needs):
                ast_grep.check()
                if not (chunk := file.read(CHUNK_BYTES)):
                    return False
                window = window[-overlap:] + chunk
                absent = {word for word in absent if word not in window}
    except OSError:
        return True
    return True
