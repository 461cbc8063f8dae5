"""Which files hold tests, and which serve them. Paths are relative to the project.

Each language's `suites.py` has the rule for its own files. `read` gives a file's content, and is
called only where the name leaves a doubt.
"""

import re
from collections.abc import Callable

from workbench.languages.suites import TestReader
from workbench.languages.table import language_of

_SERVES_TESTS = re.compile(
    r"(?:^|/)(?:tests?|testing|specs?|test[-_]?(?:data|fixtures)|__(?:tests|mocks|fixtures)__)/"
    r"|(?:^|/)test(?:s?_|s?-?(?:util|helper|support))[^/]*$|\.(?:tests?|spec)(?:-d)?\.[^/]*$"
    r"|(?:^|/)__snapshots__/|\.(?:snap|ambr|golden)$"
)


def is_test_file(path: str, read: Callable[[], bytes] = bytes) -> bool:
    """Whether a file is named and placed as one whose tests are meant to run."""
    return _reader_of(path).is_test_file(path, read)


def is_test_side(path: str, read: Callable[[], bytes] = bytes) -> bool:
    """Whether a file is a test file, or a helper, a set-up file, a snapshot or data of tests."""
    reader = _reader_of(path)
    is_serving = _SERVES_TESTS.search(path) or re.search(reader.set_up_path, path)
    return bool(is_serving) or reader.is_test_file(path, read)


def split_inline_tests(path: str, source: bytes) -> tuple[bytes, bytes]:
    """A source file's code, and the tests that stand in it, as Rust's do."""
    return _reader_of(path).split(source)


def _reader_of(path: str) -> TestReader:
    language = language_of(path, b"")
    return (language and language.test_reader()) or TestReader("")
