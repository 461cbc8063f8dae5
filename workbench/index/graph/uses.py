"""The uses of a name besides its calls. They are too many to store, so files are parsed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.core.diagnostics import Diagnostic
from workbench.index.graph.occurrences import occurrences
from workbench.index.indexing.reading import Source
from workbench.index.preparation import IndexFirst, UsesByContent
from workbench.index.selections import mentioning
from workbench.index.view import View
from workbench.languages.facts import Use
from workbench.languages.table import language_of

MAX_REMEMBERED_NAMES = 8
# Parsing minified code takes seconds and hundreds of megabytes.
MAX_MINIFIED_BYTES = 512 * 1024
MAX_MEAN_LINE_BYTES = 500


class FoundUses(NamedTuple):
    by_file: dict[str, list[Use]]
    warnings: list[Diagnostic]

    def each(self) -> Iterator[tuple[str, Use]]:
        return ((path, use) for path, uses in self.by_file.items() for use in uses)


class _RecentUses:
    """The uses of the names last asked for, so that paging parses nothing again."""

    def __init__(self) -> None:
        self._by_name: dict[tuple[int, str], UsesByContent] = {}

    def of(self, epoch: int, name: str) -> UsesByContent:
        uses = self._by_name[epoch, name] = self._by_name.pop((epoch, name), {})
        if len(self._by_name) > MAX_REMEMBERED_NAMES:
            del self._by_name[next(iter(self._by_name))]
        return uses


def uses_of(view: View, name: str) -> FoundUses:
    """Every use in the scope, in order."""
    view.require(mentioning(name))
    epoch, files = view.tree.epoch, view.tree.files
    known = view.once(
        (epoch, name), lambda: view.context.resources.get(_RecentUses).of(epoch, name)
    )
    paths = list(filter(view.holds, view.catalog.files_mentioning(name)))
    to_parse = []
    for path, text in view.with_texts((p for p in paths if files[p].content not in known), str):
        view.context.cancel.check()
        if not mentioning(name).wants(Source(path, files[path], text)):
            known[files[path].content] = []
        elif is_minified(text):
            known[files[path].content] = "is minified"
        else:
            to_parse.append(path)
    if to_parse:
        raise IndexFirst(lambda preparation: preparation.find_uses(name, to_parse, known))
    found = FoundUses({}, [])
    for path in paths:
        if isinstance(uses := known[files[path].content], str):
            message = f"This file {uses}, so only its definitions and calls are listed."
            found.warnings.append(Diagnostic("FILES_SKIPPED", "warning", message, path))
            uses = _stored_uses(view.narrowed(path), name)
        if uses:
            found.by_file[path] = uses
    return found


def as_members(view: View, name: str, found: FoundUses) -> Iterator[tuple[str, Use]]:
    """Take each shorthand such as `const { total } = cart` for its key, not its variable."""
    shorthand = re.compile(rb"[{,]\s*(?:ref |mut )*%b\s*[,}=]" % re.escape(name.encode()))
    for path, text in view.with_texts(found.by_file, str):
        uses, language = found.by_file[path], language_of(path)
        rules = language.rename_rules() if language else None
        if rules and rules.has_shorthands and not is_minified(text) and shorthand.search(text):
            uses = [each.key or each.use for each in occurrences(path, text, name, uses, rules)]
        yield from ((path, use) for use in uses)


def is_minified(text: bytes) -> bool:
    return len(text) > max(MAX_MINIFIED_BYTES, MAX_MEAN_LINE_BYTES * text.count(b"\n"))


def _stored_uses(file: View, name: str) -> list[Use]:
    uses = [
        Use(call.line, call.column, call.offset, "call", call.route, call.is_local)
        for _, call in file.stored("calls", name)
    ]
    lines = file.text(file.scope).split(b"\n")
    for _, found in file.stored("definitions", name):
        before = lines[found.line - 1].decode(errors="replace")[: found.column - 1]
        offset = sum(len(line) + 1 for line in lines[: found.line - 1]) + len(before.encode())
        uses.append(Use(found.line, found.column, offset, "definition"))
    return sorted(uses, key=lambda use: use.offset)
