"""The files that import a file. Only imports are stored, so this asks each file that could."""

import os
from collections import defaultdict
from collections.abc import Iterable

from workbench.files.walk import lies_in
from workbench.index.view import View
from workbench.languages.table import language_of

# Asking takes time. In a larger tree, only the files that mention the module are asked.
MAX_FILES_ASKED = 600


class Importers:
    def __init__(self, view: View) -> None:
        self._view = view
        self._asked: set[str] = set()
        self._importers: defaultdict[str, list[str]] = defaultdict(list)

    def of(self, path: str) -> list[str] | None:
        """The files that import a file, or None once too many files would have been asked."""
        view = self._view
        new = set(self._candidates(path)) - self._asked
        if len(self._asked) + len(new) > MAX_FILES_ASKED:
            return None
        self._asked |= new
        for candidate in sorted(new):
            view.context.cancel.check()
            language = language_of(candidate)
            loaded = language.loaded_for_tests(candidate, view.catalog) if language else ()
            for imported in (*view.catalog.resolver().imported_files(candidate), *loaded):
                self._importers[imported].append(candidate)
        return self._importers[path]

    def _candidates(self, path: str) -> Iterable[str]:
        view, language = self._view, language_of(path)
        if len(view.tree.files) <= MAX_FILES_ASKED or language is None:
            return () if self._asked else view.tree.files
        folder, file = os.path.split(path)
        words = [file.partition(".")[0]]
        nearby = view.catalog.sources_in(folder)
        stands_for_folder = words[0] in language.folder_modules or language.shares_packages
        if stands_for_folder:
            names = [name for name in folder.split("/") if name not in ("src", "lib")]
            # The crate in the folder `shop-db` is imported as `shop_db`.
            words = [*names[-1:], *(name.replace("-", "_") for name in names[-1:])]
        # A test runner may load a helper for all the tests below it.
        if stands_for_folder or view.is_test_side(path):
            nearby = [each for each in view.tree.files if lies_in(folder, each)]
        return [*nearby, *(each for word in words for each in view.catalog.files_mentioning(word))]
