"""What may depend on a name without being a use of it: stand-ins, and names built at run time."""

import re
from collections.abc import Iterator
from functools import cache

from workbench.core.text import source_lines
from workbench.index.graph.naming import is_test_path
from workbench.index.graph.subject import Subject, family_of, is_overridable
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.renaming import RenameRules

_CAMEL_HUMP = r"(?<=[a-z\d])(?=[A-Z])"
_HEAD_END = re.compile(rf"(?<=[^_]_)(?=[^_])|{_CAMEL_HUMP}")
_TAIL_START = re.compile(rf"(?<=[^_])(?=_[^_])|{_CAMEL_HUMP}")
_QUOTE = rb"[\"'`]"
_HOLE = rb"(?:%s|\$?\{[^{}\n]*\})"


class StandIns:
    """Members of the same name, in types that may be used for ours without saying so."""

    def __init__(self, view: View, subject: Subject, rules: RenameRules) -> None:
        self._view, self._subject, self._rules = view, subject, rules
        self._resolver = view.catalog.resolver()
        self._required = cache(self._find_required)
        self._methods = cache(self._find_methods)

    def __iter__(self) -> Iterator[Located]:
        view, subject, resolver = self._view, self._subject, self._resolver
        members = filter(is_overridable, subject.definitions)
        if not (ours := set(filter(None, map(resolver.owner, members)))):
            return
        name = subject.names[0]
        for namesake in (*map(Located._make, view.definitions(name)), *resolver.fields(name)):
            view.context.cancel.check()
            if namesake in subject.definitions or family_of(namesake.path) not in subject.families:
                continue
            if (other := resolver.owner(namesake)) is None or other in ours:
                continue
            if any(self._may_swap(own, other) for own in ours):
                yield namesake

    def _may_swap(self, own: Located, other: Located) -> bool:
        if self._fits(other, own) or self._fits(own, other):
            return True
        if not self._rules.is_duck_typed:
            return False
        # One shared name is chance, but a class with several of another's methods imitates it.
        fewer, more = sorted(map(self._methods, (own, other)), key=len)
        return (len(fewer) > 1 and fewer <= more) or is_test_path(other.path, self._view.tree.root)

    def _find_methods(self, owner: Located) -> set[str]:
        members = (each.definition for each in self._resolver.own_members(owner))
        public = (each for each in members if not (each.name.startswith("_") or each.role))
        return {each.name for each in public if each.kind == "method"}

    def _fits(self, candidate: Located, shape: Located) -> bool:
        resolver, required = self._resolver, self._required(shape)
        return required is not None and (
            all(resolver.member(candidate, name) for name in required)
            or bool(resolver.outside_supertypes(candidate))
        )

    def _find_required(self, shape: Located) -> list[str] | None:
        """None unless other types fit it just by having its members."""
        if not self._resolver.is_structural(shape):
            return None
        lines = source_lines(self._view.text(shape.path))
        members = (each.definition for each in self._resolver.own_members(shape))
        return [each.name for each in members if f"{each.name}?" not in lines[each.line - 1]]


def merged_types(view: View, subject: Subject, rules: RenameRules) -> Iterator[Located]:
    """Declarations in other files that may add to the same type."""
    if any(each.definition.kind in ("interface", "class") for each in subject.definitions):
        for other in map(Located._make, view.definitions(subject.names[0])):
            module = view.catalog.module(other.path)
            is_kin = family_of(other.path) in subject.families and other not in subject.definitions
            if module and is_kin and rules.may_merge(module, other.definition):
                yield other


def built_names(view: View, subject: Subject) -> Iterator[tuple[str, int]]:
    """The path and offset of each string such as `"visit_" + kind` that may spell the name."""
    name = subject.names[0]
    for words, pattern in _templates(name):
        mentioning = {path for word in words for path in view.catalog.files_mentioning(word)}
        kin = sorted(path for path in mentioning if family_of(path) in subject.families)
        for path, text in view.with_texts(kin, str):
            for found in re.finditer(pattern, text):
                if name.encode().endswith(found["ending"] or b""):
                    yield path, found.start()


def _templates(name: str) -> Iterator[tuple[list[str], bytes]]:
    """For each part of a name: the words to look up, and a pattern for a string with that part."""
    for head in (name[: end.start()] for end in _HEAD_END.finditer(name)):
        rest = rb"%b\s*\+|%b(?P<ending>\w*)%b" % (_QUOTE, _HOLE, _QUOTE)
        yield [head], rb"%b%b(?:%b)" % (_QUOTE, re.escape(head.encode()), rest)
    for tail in (name[start.start() :] for start in _TAIL_START.finditer(name)):
        before = rb"%b%b|\+\s*%b" % (_QUOTE, _HOLE, _QUOTE)
        pattern = rb"(?:%b)(?P<ending>%b)%b" % (before, re.escape(tail.encode()), _QUOTE)
        # The index of words holds `%s_done` as `s_done`.
        yield [tail, f"s{tail}"], pattern
