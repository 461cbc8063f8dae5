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

_WORD_BOUNDARY = re.compile(r"(?<=[^_]_)(?=[^_])|(?<=[^_])(?=_)|(?<=[a-z\d])(?=[A-Z])")
_QUOTE = rb"[\"'`]"
_HOLE = rb"(?:%s|\$?\{[^{}\n]*\})"


class StandIns:
    """Members of the same name, in types that may be used for ours without saying so."""

    def __init__(self, view: View, subject: Subject, rules: RenameRules) -> None:
        self._view, self._subject, self._rules = view, subject, rules
        self._resolver = view.catalog.resolver()
        self._required = cache(self._find_required)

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
            is_double = self._rules.is_duck_typed and is_test_path(other.path, view.tree.root)
            if is_double or any(self._fits(other, own) or self._fits(own, other) for own in ours):
                yield namesake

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


def built_names(view: View, subject: Subject) -> Iterator[tuple[str, int]]:
    """The path and offset of each string such as `"visit_" + kind` that may spell the name."""
    name = subject.names[0]
    for boundary in _WORD_BOUNDARY.finditer(name):
        head, tail = name[: boundary.start()], name[boundary.start() :]
        first, last = (re.escape(part.encode()) for part in (head, tail))
        # The index of words holds `%s_done` as `s_done`.
        searches = [
            ([head], rb"%b%b(?:%b\s*\+|%b(\w*)%b)" % (_QUOTE, first, _QUOTE, _HOLE, _QUOTE)),
            (
                [tail, f"s{tail}"],
                rb"(?:%b%b|\+\s*%b)%b()%b" % (_QUOTE, _HOLE, _QUOTE, last, _QUOTE),
            ),
        ]
        for words, pattern in searches:
            mentioning = {path for word in words for path in view.catalog.files_mentioning(word)}
            kin = sorted(path for path in mentioning if family_of(path) in subject.families)
            for path, text in view.with_texts(kin, str):
                for found in re.finditer(pattern, text):
                    if name.encode().endswith(found[1] or b""):
                        yield path, found.start()
