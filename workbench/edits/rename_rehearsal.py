"""Resolving the renamed code before it is written: each name must still mean what it meant."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from workbench.core.diagnostics import ToolError
from workbench.core.rendering import relative
from workbench.edits.plan import Splice, with_splices
from workbench.edits.rename_group import refusal
from workbench.index.graph.occurrences import uses_in
from workbench.index.graph.uses import uses_of
from workbench.index.view import View
from workbench.languages.catalog import Catalog, Located, Resolution
from workbench.languages.facts import Module, Topic, Use
from workbench.languages.renaming import RenameRules
from workbench.languages.table import family_of, language_of


class Change(NamedTuple):
    use: Use
    replacement: str
    lead: int = 0
    """How many bytes after the old name's start the new one stands. A key may stand before it."""

    def splice(self, old: str) -> Splice:
        start = self.use.offset
        return Splice(
            start + min(0, self.lead), start + len(old.encode()), self.replacement.encode()
        )


class Rehearsal:
    def __init__(
        self,
        view: View,
        group: list[Located],
        rules: RenameRules,
        new: str,
        changes: Mapping[str, list[Change]],
    ) -> None:
        from workbench.index.resolution.resolver import Resolver

        self._view, self._rules, self._changes = view, rules, changes
        old = group[0].definition.name
        self._old, self._new = old, new
        self._family = family_of(group[0].path)
        self._ours = {self._identity(Resolution("resolved", *each)) for each in group}
        self._texts = {
            path: with_splices(view.text(path), (change.splice(old) for change in own))
            for path, own in changes.items()
        }
        self._before = view.catalog.resolver()
        self._after = Resolver(_RenamedCatalog(view.catalog, self._texts, old, new))

    def lost_uses(self) -> Iterator[tuple[str, Use]]:
        """The renamed uses that would lead nowhere. It refuses if a name would lead elsewhere."""
        namesakes = uses_of(self._view, self._new).by_file
        for path in sorted(namesakes.keys() - self._texts.keys()):
            for use in namesakes[path] if family_of(path) == self._family else ():
                self._check_namesake(path, use, use)
        for path, text in self._texts.items():
            self._view.context.cancel.check()
            after = {use.offset: use for use in uses_in(path, text, self._new, self._rules)}
            steps = [*self._changes[path], *(Change(use, "") for use in namesakes.get(path, ()))]
            shift = 0
            for use, replacement, lead in sorted(steps, key=lambda step: step.use.offset):
                moved = after.get(use.offset + shift + lead)
                if replacement:
                    shift += len(replacement.encode()) - len(self._old.encode()) + min(0, lead)
                if moved and not replacement:
                    self._check_namesake(path, use, moved)
                elif moved and self._is_lost(path, moved):
                    yield path, use

    def _check_namesake(self, path: str, before: Use, after: Use) -> None:
        meant = self._identity(self._before.resolve_use(path, before))
        means = self._identity(self._after.resolve_use(path, after))
        is_captured = means in self._ours and meant not in self._ours
        if is_captured or (meant and not means) or before.is_local != after.is_local:
            raise self._collision(path, before)

    def _is_lost(self, path: str, use: Use) -> bool:
        means = self._identity(self._after.resolve_use(path, use))
        if use.is_local or (means and means not in self._ours):
            raise self._collision(path, use)
        return means is None

    def _collision(self, path: str, use: Use) -> ToolError:
        place = f"{relative(path, self._view.context.roots.cwd)}:{use.line}"
        return refusal(f"{self._new} already means something else at {place}. Choose another name.")

    def _identity(self, resolution: Resolution) -> tuple[str | None, str, str] | None:
        """The same before and after the rename."""
        if (found := resolution.definition) is None:
            return None
        parts = re.split(r"\.|::", found.qualified_name)
        name = ".".join(self._new if part == self._old else part for part in parts)
        return resolution.path, name, self._rules.namespace(found)


class _RenamedCatalog:
    """A catalog with some files' texts replaced. None of them has moved."""

    def __init__(self, catalog: Catalog, texts: Mapping[str, bytes], old: str, new: str) -> None:
        self._catalog, self._texts, self._old, self._new = catalog, texts, old, new
        self._renamed_module = cache(self._parse)

    def module(self, path: str) -> Module | None:
        return self._renamed_module(path) if path in self._texts else self._catalog.module(path)

    def files_with(self, topic: Topic, name: str) -> Sequence[str]:
        found = (self._catalog.files_with(topic, each) for each in self._spellings(name))
        return sorted({path for paths in found for path in paths})

    def aliases_of(self, name: str) -> Sequence[str]:
        return [a for each in self._spellings(name) for a in self._catalog.aliases_of(each)]

    def files_named(self, name: str) -> Sequence[str]:
        stem, ending = os.path.splitext(name)
        names = (each + ending for each in self._spellings(stem))
        return [path for each in names for path in self._catalog.files_named(each)]

    def __getattr__(self, name: str) -> Any:
        """Leave all else to the catalog, since a rename does not change it."""
        return getattr(self._catalog, name)

    def _spellings(self, name: str) -> list[str]:
        return [name, self._old] if name == self._new else [name]

    def _parse(self, path: str) -> Module:
        from workbench.index.parsing.extract import extract

        language = language_of(path)
        assert language
        return extract(language, self._texts[path]).module
