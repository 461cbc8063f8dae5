"""Sorting every place that holds a name: to change, to leave alone, or to list as doubtful."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from workbench.core.file_io import read_regular
from workbench.core.rendering import relative
from workbench.core.response import Record
from workbench.core.text import around, source_lines
from workbench.edits.rename_accepted import Accepted
from workbench.edits.rename_group import refusal
from workbench.edits.rename_rehearsal import Change, Rehearsal
from workbench.edits.rename_stand_ins import StandIns
from workbench.edits.rename_unseen import built_names, ignored_files, merged_types
from workbench.files.walk import walk
from workbench.index.graph.occurrences import Occurrence, occurrences
from workbench.index.graph.subject import Subject, is_overridable
from workbench.index.graph.uses import FoundUses, is_minified, uses_of
from workbench.index.indexing.reading import SNIFFED_BYTES
from workbench.index.selections import mentioning
from workbench.index.tools.excerpts import line_at
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.facts import FILE, Use
from workbench.languages.renaming import RenameRules
from workbench.languages.table import family_of

MAX_SEARCHED_BYTES = 32 * 1024 * 1024
_IGNORED = "in an ignored file"


class Doubtful(Record):
    path: str
    line: int
    text: str
    why: str


class Sites:
    def __init__(
        self,
        view: View,
        group: list[Located],
        rules: RenameRules,
        new_name: str,
        accepted: Accepted,
    ) -> None:
        self.changes: defaultdict[str, list[Change]] = defaultdict(list)
        self.doubtful: list[Doubtful] = []
        self.accepted_texts: dict[str, bytes] = {}
        """As they were searched, since the index does not hold them all."""
        self._accepted = accepted
        self._accepted_changes: list[tuple[str, Change]] = []
        self._view = view
        self._rules = rules
        self._resolver = view.catalog.resolver()
        self._subject = Subject(view, group)
        self._name, self._new = group[0].definition.name, new_name
        self._accounted_for: defaultdict[str, set[int]] = defaultdict(set)
        found = uses_of(view, self._name)
        self.warnings = found.warnings
        self._subject = Subject(view, [*group, *self._fields_named_after(found)])
        self._namespaces = {rules.namespace(each.definition) for each in self._subject.definitions}
        for path, uses in found.by_file.items():
            view.context.cancel.check()
            for occurrence in self._occurrences(path, uses):
                self._sort(path, occurrence)
        view.require(mentioning(new_name))
        self._refuse_second_binding()
        rehearsal = Rehearsal(view, self._subject.definitions, rules, new_name, self.changes)
        for path, use in rehearsal.lost_uses():
            self._doubt(path, use, "was renamed, but may no longer lead to the definition")
        self._add_listed_exports()
        in_text = list(self._in_text())
        accepted.refuse_unused()
        # Only after the rehearsal, since these lead nowhere before or after.
        for path, change in self._accepted_changes:
            self.changes[path].append(change)
        self.doubtful += self._caveats(group)
        self.doubtful += self._unseen()
        self.doubtful += in_text

    def _fields_named_after(self, found: FoundUses) -> Iterator[Located]:
        """Find the fields that embed the type in a struct, and so bear its name."""
        for field in self._resolver.fields(self._name):
            place = (field.definition.line, field.definition.column)
            uses = found.by_file.get(field.path, ())
            use = next((each for each in uses if (each.line, each.column) >= place), None)
            resolution = use and self._resolver.resolve_use(field.path, use)
            if use and use.role == "type" and resolution and self._subject.is_target_of(resolution):
                yield field

    def _occurrences(self, path: str, uses: list[Use]) -> Iterable[Occurrence]:
        text = self._view.text(path)
        is_member = self._subject.definitions[0].definition.is_member
        # A member may be named in a thousand files, and after a dot the index has read it well.
        is_plain = is_member and not any(_is_bare(text, use) for use in uses)
        if is_plain or family_of(path) not in self._subject.families or is_minified(text):
            return map(Occurrence, uses)
        read = partial(occurrences, path, text, self._name, uses, self._rules)
        return self._view.once((Occurrence, path, text), lambda: list(read()))

    def _sort(self, path: str, occurrence: Occurrence) -> None:
        use, key, _ = occurrence
        self._accounted_for[path].add(use.offset)
        is_ours = self._is_ours(path, use)
        is_our_key = is_ours if key is None else self._is_ours(path, key)
        if is_ours or is_our_key:
            self.changes[path].append(self._change(path, occurrence, is_ours, is_our_key))
            return
        may_be = self._may_be_ours(path, use)
        key_may_be = may_be if key is None else self._may_be_ours(path, key)
        if not (may_be or key_may_be):
            return
        if self._accepted.take(path, use.line):
            change = self._change(path, occurrence, may_be, key_may_be)
            self._accepted_changes.append((path, change))
        else:
            is_kin = family_of(path) in self._subject.families
            self._doubt(path, use, "matches by name only" if is_kin else "in another language")

    def _change(self, path: str, occurrence: Occurrence, of_use: bool, of_key: bool) -> Change:
        """Plan one use's change, writing out a shorthand of which only one half changes."""
        (use, _, key_offset), old, new = occurrence, self._name, self._new
        if of_use and of_key:
            return Change(use, new)
        if of_use:
            return Change(use, f"{old}: {new}", len(f"{old}: ".encode()))
        between = self._view.text(path)[key_offset : use.offset].decode(errors="replace")
        return Change(use, f"{new}: {between}{old}", key_offset - use.offset)

    def _is_ours(self, path: str, use: Use) -> bool:
        subject, resolution = self._subject, self._resolver.resolve_use(path, use)
        if resolution.definition and subject.is_target_of(resolution):
            return self._rules.namespace(resolution.definition) in self._namespaces
        place = (path, use.line, use.column)
        is_there = any(place == (p, found.line, found.column) for p, found in subject.definitions)
        return is_there and not use.is_local and (use.role == "definition" or not resolution.path)

    def _may_be_ours(self, path: str, use: Use) -> bool:
        subject, resolution = self._subject, self._resolver.resolve_use(path, use)
        # A test runner passes a fixture to the parameters of its name.
        if use.is_local and subject.definitions[0].definition.role == "fixture":
            return True
        # An object of no declared type may be given wherever our member's type is wanted.
        found, is_declaration = resolution.definition, use.route and use.route.kind == "definition"
        if found and is_declaration and (found.kind, found.qualified_name) == ("field", self._name):
            return is_overridable(subject.definitions[0])
        is_other = use.role == "definition" or subject.is_target_of(resolution)
        return not is_other and subject.may_be_meant_by(
            use, subject.reconsidered(path, use, resolution)
        )

    def _doubt(self, path: str, use: Use, why: str) -> None:
        self.doubtful.append(_doubt(path, self._view.text(path), use.offset, self._name, why))

    def _add_listed_exports(self) -> None:
        view = self._view
        for path in view.catalog.files_mentioning(self._name):
            if family_of(path) not in self._subject.families:
                continue
            offsets = set(self._rules.listed_exports(view.text(path), self._name))
            bound = self._resolver.bound_in(path, self._name) if offsets else None
            if bound and self._subject.is_target_of(bound):
                self.changes[path] += (Change(Use(0, 0, at, "export"), self._new) for at in offsets)
                self._accounted_for[path] |= offsets

    def _refuse_second_binding(self) -> None:
        """Refuse a name that a file would bind twice, of which the resolver would pick one."""
        view, definition = self._view, self._subject.definitions[0].definition
        if definition.is_member or definition.is_local or definition.parent != FILE:
            return
        for path in view.catalog.files_mentioning(self._new):
            is_kin = family_of(path) in self._subject.families
            if (module := view.catalog.module(path) if is_kin else None) is None:
                continue
            names = {each.name for each in module.links if each.owner == FILE}
            names |= {e.name for e in module.definitions if e.parent == FILE and not e.is_member}
            if self._new in names and self._subject.is_target_of(
                self._resolver.bound_in(path, self._name)
            ):
                where = relative(path, view.context.roots.cwd)
                message = f"{self._new} already means something else in {where}."
                raise refusal(f"{message} Choose another name.")

    def _caveats(self, group: list[Located]) -> Iterator[Doubtful]:
        subject = self._subject
        uses = (change.use for each in self.changes.values() for change in each)
        is_used = any(use.role not in ("definition", "import", "export") for use in uses)
        outside = sorted(subject.outside_bases.difference(self._rules.empty_bases))
        for located in group:
            path, found = located
            lines = source_lines(self._view.text(path))
            header = "\n".join(lines[found.start_line - 1 : found.line - 1])
            reasons = list(self._rules.caveats(located, header, self._new))
            for name in (self._name, self._new) if is_overridable(located) else ():
                if re.fullmatch(self._rules.called_unseen, name):
                    reasons.append(f"the language itself calls a method named {name}")
            if outside:
                reasons.append(f"it may override a member of {', '.join(outside)}, from outside")
            if not is_used:
                reasons.append("nothing here uses it by name, so a framework or a user may")
            for why in reasons:
                yield Doubtful(path, found.line, lines[found.line - 1].strip(), why)

    def _unseen(self) -> Iterator[Doubtful]:
        view, listed = self._view, {(each.path, each.line) for each in self.doubtful}
        callers = (change.use.caller or "" for each in self.changes.values() for change in each)
        users = {word for caller in callers for word in re.findall(r"\w+", caller)}
        stand_ins = StandIns(view, self._subject, self._rules, users)
        namesakes: dict[str, Iterable[Located]] = {
            "its type may be used in place of this one": stand_ins,
            "may add to the same type": merged_types(view, self._subject, self._rules),
        }
        for why, definitions in namesakes.items():
            for path, found in definitions:
                if (path, found.line) not in listed:
                    text = source_lines(view.text(path))[found.line - 1].strip()
                    yield Doubtful(path, found.line, around(text, 1), why)
        for path, offset in built_names(view, self._subject):
            yield _doubt(path, view.text(path), offset, self._name, "may build the name")

    def _in_text(self) -> Iterator[Doubtful]:
        name = re.escape(self._name.encode())
        word = re.compile(
            rb"(?<![\w\x80-\xff])(?:%b|(?P<derived>%b))(?![\w\x80-\xff])"
            % (name, self._rules.derived_names.replace(b"NAME", name))
        )
        for path, text, why in self._texts_to_search():
            for match in word.finditer(text) if self._name.encode() in text else ():
                if match["derived"]:
                    yield _doubt(path, text, match.start(), self._name, "is named after it")
                elif match.start() not in self._accounted_for[path]:
                    doubt = _doubt(path, text, match.start(), self._name, why)
                    if why != _IGNORED and self._accepted.take(path, doubt.line):
                        use = Use(doubt.line, 0, match.start(), "read")
                        self._accepted_changes.append((path, Change(use, self._new)))
                        self.accepted_texts[path] = text
                    else:
                        yield doubt

    def _texts_to_search(self) -> Iterator[tuple[str, bytes, str]]:
        """Each with what to say of a place in it."""
        view, tree = self._view, self._view.tree
        for path, text in view.with_texts(view.catalog.files_mentioning(self._name), str):
            if path not in tree.skipped:
                yield path, text, "in a string or a comment"
        listing = walk(Path(tree.root), cancel=view.context.cancel)
        unread = sorted(listing.files.keys() - tree.files.keys() | tree.skipped.keys())
        reasons = dict.fromkeys(unread, "in a file that is not read as code")
        for path in ignored_files(listing):
            view.context.cancel.check()
            if path not in tree.files and family_of(path) in self._subject.families:
                reasons[path] = _IGNORED
        for path, why in reasons.items():
            view.context.cancel.check()
            try:
                text = read_regular(path, MAX_SEARCHED_BYTES)
            except OSError as error:
                self.doubtful.append(Doubtful(path, 1, "", f"was not searched: {error.strerror}"))
                continue
            if b"\0" not in text[:SNIFFED_BYTES]:
                yield path, text, why


def _doubt(path: str, text: bytes, offset: int, name: str, why: str) -> Doubtful:
    line = bisect_left(_line_ends(text), offset) + 1
    return Doubtful(path, line, line_at(text, offset, name).strip(), why)


@lru_cache(maxsize=1)
def _line_ends(text: bytes) -> list[int]:
    return [found.start() for found in re.finditer(b"\n", text)]


def _is_bare(text: bytes, use: Use) -> bool:
    before = text[max(0, use.offset - 3) : use.offset]
    return use.role == "import" or before == b"..." or not before.endswith((b".", b"::"))
