"""What the Rust files of a workspace declare, cached by content."""

from collections.abc import Callable

from workbench.core.file_io import read_regular
from workbench.languages.rust.declarations import Declarations
from workbench.runners.cargo import cache
from workbench.runners.cargo.evidence.content import Snapshot

LARGEST_SOURCE = 8 * 1024 * 1024
CACHE = "census-3"


class Sources:
    def __init__(self, snapshot: Snapshot, check_cancelled: Callable[[], None]) -> None:
        self.snapshot = snapshot
        self._check_cancelled = check_cancelled
        self._facts = cache.load(snapshot.root, CACHE, Declarations)
        self._learned = False

    def facts(self, path: str) -> Declarations | None:
        """None when there is no such file."""
        if not (digest := self.snapshot.digest(path)):
            return None
        if digest not in self._facts:
            from workbench.languages.rust.scan import scan

            self._check_cancelled()
            try:
                source = read_regular(self.snapshot.root / path, LARGEST_SOURCE)
            except OSError:
                return Declarations()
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
