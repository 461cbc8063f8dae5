"""Ordering a scope's definitions for `map`: by who uses them, or around a focus."""

import heapq
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.files.walk import lies_in
from workbench.index.graph.importance import Usage, stored_by_file
from workbench.index.graph.naming import is_test_path
from workbench.index.graph.subject import definitions_meant
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.facts import Definition

# How much more a definition weighs than one with as many users.
TYPE_WEIGHT = 2.0
PRIVATE_WEIGHT = 0.2
MEMBER_WEIGHT = 0.5
# What the focus adds to a score, where the most used definition has 1.
IN_FOCUS = 100.0
USED_BY_FOCUS = 4.0
USING_FOCUS = 2.0

_TYPE_KINDS = frozenset({"class", "struct", "interface", "trait", "enum"})
_SECONDARY_PATH = re.compile(
    r"/_?(examples?|samples?|demos?|docs?|bench\w*|fixtures|testdata|vendor|third_party|generated"
    r"|migrations|dist)/|\.min\.|_pb2|\.pb\.|[._]gen(erated)?\."
)
_GENERATED_MARK = re.compile(rb"(?i)@generated|generated (by|file|code)|auto-?generated|do not edit")


class Ranked(NamedTuple):
    is_primary: bool
    score: float
    located: Located
    owner: Definition | None = None


class Focus:
    def __init__(self, view: View, entries: Sequence[str]) -> None:
        self.unknown: list[str] = []
        self.definitions: set[Located] = set()
        self.whole_files: set[str] = set()
        for entry in entries:
            if os.path.exists(view.context.roots.cwd / entry):
                scope = str(view.context.roots.resolve(entry).path)
                self.whole_files.update(path for path in view.tree.files if lies_in(scope, path))
            elif found := definitions_meant(view, entry):
                self.definitions.update(found)
            else:
                self.unknown.append(entry)
        self.files = self.whole_files | {each.path for each in self.definitions}
        self.outer_names = {
            (path, re.split(r"\.|::", found.qualified_name)[0]) for path, found in self.definitions
        }
        names = {each.definition.name for each in self.definitions}
        self.users = {path for name in names for path, _ in view.stored("calls", name)}

    def holds(self, path: str, name: str) -> bool:
        return path in self.whole_files or (path, name) in self.outer_names


class Ranker:
    def __init__(self, view: View, focus: Focus) -> None:
        self.total = 0
        self._view = view
        self._focus = focus
        used = stored_by_file(view, "used", view.tree.files)
        self._usage = Usage(view.tree.root, used)
        self._focus_usage = Usage(view.tree.root, {path: used[path] for path in focus.files})
        self._definers: Counter[str] = Counter()

    def best(self, most: int) -> list[Ranked]:
        """A member never comes before its owner."""
        ranked = []
        for is_primary, score, path, position in heapq.nlargest(most, self._top_level()):
            module = self._view.catalog.module(path)
            assert module
            found = module.definitions[-position]
            if found.kind == "test" or found.is_test or (found.is_signature and found.kind == "function"):
                is_primary = False
            score *= TYPE_WEIGHT if found.kind in _TYPE_KINDS else 1
            is_primary &= path in self._focus.files or not self._is_generated(path)
            ranked.append(Ranked(is_primary, score, Located(path, found)))
            if found.kind not in ("function", "method"):
                ranked += self._members(ranked[-1], module.definitions)
        return sorted(ranked, key=lambda each: (not each.is_primary, -each.score))

    def _top_level(self) -> list[tuple[bool, float, str, int]]:
        view, focus = self._view, self._focus
        paths = view.paths()
        names, qualified = (stored_by_file(view, column, paths) for column in ("names", "qualified"))
        top_level = []
        for path in paths:
            view.context.cancel.check()
            is_primary = path in focus.files or not self._is_secondary(path)
            own_names = names[path].split("\n")
            if is_primary:
                self._definers.update(set(own_names))
            seen = {""}
            for position, name in enumerate(qualified[path].split("\n")):
                if name not in seen and name == own_names[position]:
                    seen.add(name)
                    top_level.append((is_primary, path, position, name))
        self.total = len(top_level)
        homes = Counter(name for is_primary, *_, name in top_level if is_primary)
        users = [self._usage.of(path, name) / max(1, homes[name]) for _, path, _, name in top_level]
        most_used = max(users, default=0) or 1
        return [
            (is_primary, self._score(path, name, (own + 0.1) / most_used), path, -position)
            for (is_primary, path, position, name), own in zip(top_level, users, strict=True)
        ]

    def _score(self, path: str, name: str, share: float) -> float:
        focus, score = self._focus, share * (PRIVATE_WEIGHT if name.startswith("_") else 1)
        if focus.holds(path, name):
            return IN_FOCUS * (1 + score)
        if focus.files and self._focus_usage.of(path, name):
            score += USED_BY_FOCUS
        return score + (USING_FOCUS if path in focus.users else 0)

    def _members(self, owner: Ranked, definitions: Sequence[Definition]) -> Iterator[Ranked]:
        path, outer = owner.located
        members = {
            each.name: each
            for each in definitions
            if each.kind in ("method", "function")
            and each.qualified_name.removesuffix(each.name).rstrip(".:") == outer.name
        }
        users = {name: self._usage.of_member(name) / (self._definers[name] or 1) for name in members}
        most_used = max(users.values(), default=0) or 1
        by_use = sorted(members, key=lambda name: -users[name])
        for rank, name in enumerate(by_use, 1):
            share = (users[name] + 0.1) / (most_used + 0.1) / rank**0.5
            share *= MEMBER_WEIGHT * (PRIVATE_WEIGHT if name.startswith("_") else 1)
            member = Located(path, members[name])
            if member in self._focus.definitions:
                share = 1
            elif owner.score > USING_FOCUS and owner.located not in self._focus.definitions:
                share /= owner.score / USING_FOCUS  # its neighbours say more than its members
            yield Ranked(owner.is_primary, owner.score * share, member, outer)

    def _is_secondary(self, path: str) -> bool:
        root = self._view.tree.root
        return is_test_path(path, root) or bool(_SECONDARY_PATH.search(path, len(root)))

    def _is_generated(self, path: str) -> bool:
        def look() -> bool:
            return bool(_GENERATED_MARK.search(self._view.read(path).text, 0, 300))

        return self._view.once(("is generated", path), look)
