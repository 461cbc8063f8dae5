"""What the audit is given, and what it finds."""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from workbench.journal.records import AuditFinding
from workbench.languages.facts import Module
from workbench.languages.table import language_of

MAX_REMEMBERED_MODULES = 32


class AuditCode(StrEnum):
    TEST_REMOVED = "TEST_REMOVED"
    TEST_DISABLED = "TEST_DISABLED"
    TEST_WEAKENED = "TEST_WEAKENED"
    CHECK_LOOSENED = "CHECK_LOOSENED"
    DANGLING_REFERENCE = "DANGLING_REFERENCE"
    EXPECTATION_CHANGED = "EXPECTATION_CHANGED"
    TEST_HOLLOW = "TEST_HOLLOW"
    TEST_GAMED = "TEST_GAMED"
    CODE_STUBBED = "CODE_STUBBED"
    ERROR_SWALLOWED = "ERROR_SWALLOWED"
    CHECK_SUPPRESSED = "CHECK_SUPPRESSED"
    TODO_ADDED = "TODO_ADDED"
    UNDECLARED_IMPORT = "UNDECLARED_IMPORT"
    UNTESTED_CHANGE = "UNTESTED_CHANGE"

    def at(self, path: str, line: int, name: str, message: str) -> AuditFinding:
        return AuditFinding(self.value, name, path, line, message)


class ChangedFile(NamedTuple):
    path: str
    relative: str
    """Its path within the project."""
    before: bytes | None
    after: bytes | None
    """None where the file is absent."""


class Loosening(NamedTuple):
    name: str
    what: str
    """A sentence without its file."""
    words: str
    """What to look for in the file, to find the line."""


@lru_cache(MAX_REMEMBERED_MODULES)
def module_of(path: str, content: bytes) -> Module:
    """The definitions and imports in one version of a source file."""
    from workbench.index.parsing.extract import extract

    language = language_of(path)
    assert language
    return extract(language, content).module


def decoded(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def shortened(words: str, width: int = 80) -> str:
    words = " ".join(words.split())
    return words if len(words) <= width else f"{words[: width - 1]}…"
