"""Sorting every place that holds a name: to change, to leave alone, or to list as doubtful."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from workbench.core.file_io import read_regular
from workbench.core.response import Record
from workbench.core.text import source_lines
from workbench.edits.rename_group import refusal
from workbench.files.walk import walk
from workbench.index.graph.subject import Subject, family_of
from workbench.index.graph.uses import uses_of
from workbench.index.indexing.reading import SNIFFED_BYTES
from workbench.index.tools.excerpts import line_at
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.facts import Use
from workbench.languages.renaming import RenameRules

MAX_SEARCHED_BYTES = 32 * 1024 * 1024


class Doubtful(Record):
    path: str
    line: int
    text: str
    why: str


class Sites:
    def __init__(self, view: View, group: list[Located], rules: RenameRules, new_name: str) -> None:
        self.to_change: defaultdict[str, list[Use]] = defaultdict(list)
        self.doubtful: list[Doubtful] = []
        self._view = view
        self._rules = rules
        self._subject = Subject(view, group)
        self._name = group[0].definition.name
        self._accounted_for: defaultdict[str, set[int]] = defaultdict(set)
        found = uses_of(view, self._name)
        self.warnings = found.warnings
        for path, use in found.each():
            self._sort(path, use)
        self._add_listed_exports()
        self._refuse_capture(new_name)
        self.doubtful += self._caveats(new_name)
        self.doubtful += self._in_text()

    def _sort(self, path: str, use: Use) -> None:
        subject = self._subject
        self._accounted_for[path].add(use.offset)
        resolution = self._view.catalog.resolver().resolve_use(path, use)
        place = (path, use.line, use.column)
        is_own = any(place == (p, found.line, found.column) for p, found in subject.definitions)
        # A test runner passes a fixture to the parameters of its name.
        is_fixture = use.is_local and subject.definitions[0].definition.role == "fixture"
        if is_own or subject.is_target_of(resolution):
            self.to_change[path].append(use)
        elif is_fixture or (use.role != "definition" and subject.may_be_meant_by(use, resolution)):
            why = "matches by name only"
            if family_of(path) not in subject.families:
                why = "in another language"
            self.doubtful.append(_doubt(path, self._view.text(path), use.offset, self._name, why))

    def _add_listed_exports(self) -> None:
        view = self._view
        for path in view.catalog.files_mentioning(self._name):
            if family_of(path) not in self._subject.families:
                continue
            offsets = set(self._rules.listed_exports(view.text(path), self._name))
            bound = view.catalog.resolver().bound_in(path, self._name) if offsets else None
            if bound and self._subject.is_target_of(bound):
                self.to_change[path] += (Use(0, 0, offset, "export") for offset in offsets)
                self._accounted_for[path] |= offsets

    def _refuse_capture(self, new_name: str) -> None:
        """Where both names stand bare and within sight of each other, one would hide the other."""
        view = self._view
        if all(each.definition.is_member for each in self._subject.definitions):
            return
        for path, others in uses_of(view, new_name).by_file.items():
            if path not in self.to_change:
                continue
            text = view.text(path)
            ours = [use for use in self.to_change[path] if _is_bare(text, use)]
            for other in (use for use in others if _is_bare(text, use)):
                target = view.catalog.resolver().resolve_use(path, other).definition
                if target and target.is_member:
                    continue
                if any(not other.is_local or _is_within(use, other) for use in ours):
                    message = f"{new_name} already means something else at {path}:{other.line}."
                    raise refusal(f"{message} Choose another name.")

    def _caveats(self, new_name: str) -> Iterator[Doubtful]:
        subject = self._subject
        uses = (use for each in self.to_change.values() for use in each)
        is_used = any(use.role not in ("definition", "import", "export") for use in uses)
        outside = sorted(subject.outside_bases.difference(self._rules.empty_bases))
        for located in subject.definitions:
            path, found = located
            lines = source_lines(self._view.text(path))
            header = "\n".join(lines[found.start_line - 1 : found.line - 1])
            reasons = list(self._rules.caveats(located, header, new_name))
            if outside:
                reasons.append(f"it may override a member of {', '.join(outside)}, from outside")
            if not is_used:
                reasons.append("nothing here uses it by name, so a framework or a user may")
            for why in reasons:
                yield Doubtful(path, found.line, lines[found.line - 1].strip(), why)

    def _in_text(self) -> Iterator[Doubtful]:
        view = self._view
        word = re.compile(
            rb"(?<![\w\x80-\xff])%b(?![\w\x80-\xff])" % re.escape(self._name.encode())
        )
        for path, text in self._texts_to_search():
            why = "in a string or a comment"
            if path not in view.tree.files or path in view.tree.skipped:
                why = "in a file that is not read as code"
            for match in word.finditer(text) if self._name.encode() in text else ():
                if match.start() not in self._accounted_for[path]:
                    yield _doubt(path, text, match.start(), self._name, why)

    def _texts_to_search(self) -> Iterator[tuple[str, bytes]]:
        view = self._view
        yield from view.with_texts(view.catalog.files_mentioning(self._name), str)
        listed = walk(Path(view.tree.root), cancel=view.context.cancel).files
        for path in sorted(listed.keys() - view.tree.files.keys() | view.tree.skipped.keys()):
            view.context.cancel.check()
            try:
                text = read_regular(path, MAX_SEARCHED_BYTES)
            except OSError as error:
                self.doubtful.append(Doubtful(path, 1, "", f"was not searched: {error.strerror}"))
                continue
            if b"\0" not in text[:SNIFFED_BYTES]:
                yield path, text


def _doubt(path: str, text: bytes, offset: int, name: str, why: str) -> Doubtful:
    return Doubtful(
        path, text.count(b"\n", 0, offset) + 1, line_at(text, offset, name).strip(), why
    )


def _is_bare(text: bytes, use: Use) -> bool:
    before = text[max(0, use.offset - 3) : use.offset]
    return use.role == "import" or before == b"..." or not before.endswith((b".", b"::"))


def _is_within(use: Use, local: Use) -> bool:
    return f"{use.caller}.".startswith(f"{local.caller}.")
