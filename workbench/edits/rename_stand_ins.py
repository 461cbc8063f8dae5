"""Namesakes of a renamed member, in types or modules that may be used for its own unsaid."""

import re
from collections.abc import Iterator, Set
from functools import cache

from workbench.core.text import source_lines
from workbench.index.graph.calls import all_subtypes
from workbench.index.graph.subject import Subject, is_overridable
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.facts import FILE
from workbench.languages.parser import parse
from workbench.languages.renaming import RenameRules
from workbench.languages.table import family_of, language_of

_ASSIGNMENTS = ("assignment", "assignment_expression", "variable_declarator")
_KEEP_AN_INSTANCE = ("attribute", "member_expression", "expression_statement", "module", "block")


class StandIns:
    def __init__(self, view: View, subject: Subject, rules: RenameRules, users: Set[str]) -> None:
        """Prepare the search, given the functions and classes that hold a renamed use."""
        self._view, self._subject, self._rules, self._users = view, subject, rules, users
        self._resolver = view.catalog.resolver()
        self._required = cache(self._find_required)
        self._methods = cache(self._find_methods)
        self._is_passed_whole = cache(self._find_if_passed_whole)
        self._files_naming = cache(view.catalog.files_mentioning)

    def __iter__(self) -> Iterator[Located]:
        view, subject, resolver = self._view, self._subject, self._resolver
        ours = set(filter(None, map(self._holder, subject.definitions)))
        name = subject.names[0]
        for namesake in (*view.definitions(name), *resolver.fields(name)):
            view.context.cancel.check()
            if namesake in subject.definitions or family_of(namesake.path) not in subject.families:
                continue
            other = self._holder(namesake)
            if other and other not in ours and any(self._may_swap(own, other) for own in ours):
                yield namesake

    def _holder(self, member: Located) -> Located | str | None:
        """Its type, or the path of its module where a module is an object like any other."""
        if is_overridable(member) or member.definition.kind == "field":
            return self._resolver.owner(member)
        return (
            member.path if self._rules.is_duck_typed and member.definition.parent == FILE else None
        )

    def _may_swap(self, own: Located | str, other: Located | str) -> bool:
        if isinstance(own, str):
            return not isinstance(other, str) and self._module_fits(own, other)
        if isinstance(other, str):
            return self._module_fits(other, own)
        if self._fits(other, own) or self._fits(own, other):
            return True
        if self._rules.converts_structs:
            return self._is_converted(own, other) or self._is_converted(other, own)
        if not self._rules.is_duck_typed:
            return False
        # A class with several of another's methods imitates it. One shared name may be chance.
        fewer, more = sorted(map(self._methods, (own, other)), key=len)
        return (
            (len(fewer) > 1 and fewer <= more)
            or self._view.is_test_side(other.path)
            or self._is_handed_to(other, self._users | {own.definition.name})
            or self._is_handed_to(own, {other.definition.name})
        )

    def _module_fits(self, path: str, shape: Located) -> bool:
        required = self._required(shape)
        if required is None and not self._is_passed_whole(path):
            return False
        bound = (self._resolver.bound_in(path, name) for name in required or self._methods(shape))
        return all(each.definition for each in bound)

    def _find_if_passed_whole(self, path: str) -> bool:
        """Whether the module's name stands as an argument or a value somewhere."""
        *_, folder, name = path.rpartition(".")[0].split("/")
        name = folder if name in ("__init__", "index") else name
        as_value = rb"(?m)^(?![ \t]*(?:from|import)\b).*[(\[=,] *(?:\w+\.)*%b *(?:[,)\]]|\r?$)"
        texts = self._view.with_texts(self._view.catalog.files_mentioning(name), str)
        return any(re.search(as_value % re.escape(name.encode()), text) for _, text in texts)

    def _is_handed_to(self, owner: Located, receivers: Set[str]) -> bool:
        """Whether an instance is made and passed on, in a file that names one of `receivers`."""
        view = self._view
        near = {path for word in receivers for path in self._files_naming(word)}
        for each in (owner, *all_subtypes(view, owner)):
            name = each.definition.name
            for path, text in view.with_texts(view.catalog.files_mentioning(name), str):
                ways = set(_ways_of_instances(path, text, name))
                if "returned" in ways or (ways and path in near):
                    return True
        return False

    def _is_converted(self, source: Located, target: Located) -> bool:
        """Whether Go converts one struct to the other, as in `Row(record)`."""
        name, view = target.definition.name, self._view
        if self._field_names(source) != self._field_names(target):
            return False
        conversion = re.compile(rb"\b%b\)?\(" % re.escape(name.encode()))
        texts = view.with_texts(view.catalog.files_mentioning(name), str)
        return any(conversion.search(text) for _, text in texts)

    def _field_names(self, owner: Located) -> list[str]:
        members = (each.definition for each in self._resolver.own_members(owner))
        return [each.name for each in members if each.kind == "field"]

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
        """The members by which other types fit a type, or None if that is not enough."""
        if not self._resolver.is_structural(shape):
            return None
        lines = source_lines(self._view.text(shape.path))
        members = (each.definition for each in self._resolver.own_members(shape))
        return [each.name for each in members if f"{each.name}?" not in lines[each.line - 1]]


def _ways_of_instances(path: str, text: bytes, name: str) -> Iterator[str]:
    """How each new instance of a class leaves its place: "returned" or "passed"."""
    if not (language := language_of(path)):
        return
    root, seen = parse(language.grammar, text).root_node, set()
    for found in re.finditer(rb"\b%b\b" % re.escape(name.encode()), text):
        node = root.descendant_for_byte_range(*found.span())
        while node and node.end_byte == found.end():
            node = node.parent
        if not (node and node.type in ("call", "new_expression") and (holder := node.parent)):
            continue
        variable = holder.child_by_field_name("left") or holder.child_by_field_name("name")
        if variable and variable.type == "identifier" and holder.type in _ASSIGNMENTS:
            word = variable.text or b""
            bare = rb"(?<![\w.])%b\b(?!\s*(?:\.|=[^=]|:))" % re.escape(word)
            if word not in seen and re.search(bare, text):
                yield "passed"
            seen.add(word)
        elif holder.type == "return_statement":
            yield "returned"
        elif holder.type not in _KEEP_AN_INSTANCE:
            yield "passed"
