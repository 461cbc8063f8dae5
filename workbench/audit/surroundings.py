"""The rest of the project, for the few matches whose meaning depends on it."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from workbench.audit.code_rules import DIALECTS, Version
from workbench.audit.model import ChangedFile
from workbench.audit.pairing import FileTests, read_file_tests
from workbench.core.tool import Context
from workbench.languages.sides import is_test_side
from workbench.languages.table import language_of

if TYPE_CHECKING:
    from workbench.proof.source_tree import SourceTree


class Surroundings:
    """Nothing is listed or read until it is asked for."""

    def __init__(
        self,
        context: Context,
        files: Sequence[ChangedFile],
        before: Sequence[Version],
        after: Sequence[Version],
    ) -> None:
        self._context = context
        self._changed = {file.path: file for file in files}
        self.earlier = {each.file.path: each for each in before}
        self.present = {each.file.path: each for each in after}
        self._sources = cache(self._list_sources)
        self._read = cache(lambda path: self.tree.read(path))
        self._tests = cache(read_file_tests)

    @cached_property
    def tree(self) -> "SourceTree":
        from workbench.proof.source_tree import SourceTree

        return SourceTree(self._context, self._context.roots.project)

    def kin(self, version: Version) -> Iterator[tuple[str, bytes]]:
        """The path and the present text of each source in a file's language."""
        return ((path, self._read(path)) for path in self._sources(DIALECTS[version.language][0]))

    def tests(
        self, version: Version, is_wanted: Callable[[bytes], bool], *, earlier: bool
    ) -> Iterator[FileTests]:
        """The wanted files that may hold or serve tests, as they were or as they are."""
        for path in self._sources(DIALECTS[version.language][0], tests_only=True):
            self._context.cancel.check()
            file = self._changed.get(path)
            text = (file.before if file and earlier else self._read(path)) or b""
            unchanged = ChangedFile(path, self.tree.key(path), None, text)
            if is_wanted(text) and (tests := self._tests(unchanged, text)):
                yield tests

    def _list_sources(self, folder: str, tests_only: bool = False) -> list[str]:
        suffixes = {os.path.splitext(path)[1] for path in self.tree.paths}
        languages = {suffix: language_of(f"a{suffix}", b"") for suffix in suffixes}
        own = {s: e for s, e in languages.items() if e and DIALECTS.get(e.name, "?")[0] == folder}
        paths = [path for path in self.tree.paths if path.endswith(tuple(own))]
        # Rust's tests lie in its source files.
        if not tests_only or folder == "rust":
            return paths
        return [path for path in paths if is_test_side(self.tree.key(path))]
