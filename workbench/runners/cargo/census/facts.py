"""What the census needs from one Rust file, and a cache of it by content."""

from collections.abc import Callable

import msgspec

from workbench.core.file_io import read_regular
from workbench.runners.cargo import cache
from workbench.runners.cargo.evidence.content import Snapshot

LARGEST_SOURCE = 8 * 1024 * 1024
CACHE = "census-3"


class TestItem(msgspec.Struct, frozen=True, array_like=True):
    name: str
    """With the inline modules around it."""
    line: int
    conditions: tuple[str, ...]
    plain: bool
    """No macro has a say, so it runs under exactly this name."""
    nested: bool = False


class Link(msgspec.Struct, frozen=True, array_like=True):
    """A `mod name;`, an `include!` (which has no name), or an automod folder (named "*")."""

    name: str | None
    path: str | None
    modules: tuple[str, ...]
    folders: tuple[str, ...]
    """Those of the inline modules around it, which `#[path]` can rename."""
    conditions: tuple[str, ...]
    in_macro: bool = False


class FileFacts(msgspec.Struct, array_like=True):
    tests: list[TestItem] = []
    links: list[Link] = []
    doc_example: int | None = None
    """The line of the first example that rustdoc would run."""
    test_spans: list[tuple[int, int]] = []
    """The byte ranges of test functions and `#[cfg(test)]` items."""
    test_macros: list[str] = []
    """The `macro_rules!` that write tests."""
    invocations: list[tuple[str, TestItem]] = []
    """Each macro used as an item, and the test that it stands for if that macro writes tests."""


class Sources:
    def __init__(self, snapshot: Snapshot, check_cancelled: Callable[[], None]) -> None:
        self.snapshot = snapshot
        self._check_cancelled = check_cancelled
        self._facts = cache.load(snapshot.root, CACHE, FileFacts)
        self._learned = False

    def facts(self, path: str) -> FileFacts | None:
        """None when there is no such file."""
        if not (digest := self.snapshot.digest(path)):
            return None
        if digest not in self._facts:
            from workbench.runners.cargo.census.scan import scan

            self._check_cancelled()
            try:
                source = read_regular(self.snapshot.root / path, LARGEST_SOURCE)
            except OSError:
                return FileFacts()
            if not self.snapshot.saw(path, source):
                return scan(source)
            self._facts[digest] = scan(source)
            self._learned = True
        return self._facts[digest]

    def remember(self) -> None:
        if self._learned:
            present = self.snapshot.digests()
            kept = {digest: facts for digest, facts in self._facts.items() if digest in present}
            cache.save(self.snapshot.root, CACHE, kept)
