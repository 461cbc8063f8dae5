"""Java: names through enclosing classes, imports and packages, and methods through overloads."""

import os
import re
from collections.abc import Iterator, Sequence, Set

from workbench.core.closure import closure
from workbench.languages.catalog import Catalog
from workbench.languages.facts import FILE
from workbench.languages.java.library import (
    ANY_MEMBER,
    JAVA_LANG,
    LIBRARY,
    OBJECT_METHODS,
    SUPERTYPES,
)
from workbench.languages.java.overloads import OverloadChooser
from workbench.languages.routes import CALL, FUNCTION, INSTANCE, LIST, Route, Step
from workbench.languages.walking.library import returns
from workbench.languages.walking.members import Next, is_operation
from workbench.languages.walking.targets import (
    Found,
    Instance,
    Outcome,
    Outside,
    OutsideMember,
    Overloads,
    Target,
    first_known,
)
from workbench.languages.walking.walker import Walker

_ONLY_TYPES = frozenset({"class", "interface", "enum"})
_HAS_BODY = re.compile(r"\b(?:default|static) ")


class JavaWalker(Walker):
    library = LIBRARY
    special_methods = {"element": ("iterator", CALL, "next", CALL)}

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self._overloads = OverloadChooser(self)

    def named(self, path: str, route: Route, end: Next) -> Target:
        if route.kind == "import":
            return self._qualified(path, [*route.source.split("."), *route.steps], end)
        name, *rest = route.steps
        following = CALL if is_operation(end, "call") and not rest else None
        if is_operation(end, "instance"):
            following = INSTANCE
        key = ("name", path, route.anchor, name, following)
        target = self.remembered(key, lambda: self._simple(path, route.anchor, name, following))
        if target is not Outcome.MISSING:
            return self.along(target, rest, end)
        may_be_package = rest and name.islower()
        return self._qualified(path, route.steps, end) if may_be_package else Outcome.UNKNOWN

    def callee(self, path: str, route: Route) -> Target:
        """The route ends with the call, whose arguments choose among overloads."""
        return self.referent(path, route)

    def _simple(self, path: str, anchor: int, name: str, following: Next) -> Target:
        table = self.table(path)
        fallback: Target = Outcome.MISSING
        while anchor != FILE:
            if table.definition(anchor).kind in _ONLY_TYPES:
                member = self.type_member(Found(path, anchor), name, following)
                if following is CALL and name in OBJECT_METHODS and member is Outcome.MISSING:
                    return self.outside_member(Outside("Object"), name, following)
                if not isinstance(member, Outcome | OutsideMember):
                    return member
                # A base from elsewhere may have it, though more likely a class further out does.
                if following is CALL and fallback is Outcome.MISSING:
                    fallback = member
            anchor = table.owner(anchor)
        target = self._imported(path, name, following)
        return fallback if target is Outcome.MISSING else target

    def _imported(self, path: str, name: str, following: Next) -> Target:
        """Find a name in the file's types, imports, package and wildcards, in that order."""
        table = self.table(path)
        if following is not CALL and (own := table.defined.get((FILE, name))):
            return self.pick(path, own)
        if links := table.links.get((FILE, name)):
            return _merged([self.follow(path, link.route, (), following) for link in links])
        is_type = following is INSTANCE or (following is None and name[:1].isupper())
        if is_type and (beside := self._class(path, table.module.package, name)):
            return beside
        is_open = False
        for link in table.links.get((FILE, "*"), ()):
            source = link.route.source if link.route else ""
            if is_type and (found := self._class(path, source, name)):
                return found
            holder = self._qualified(path, source.split("."), INSTANCE)
            if isinstance(holder, Found):
                member = self.type_member(holder, name, following)
                if not isinstance(member, Outcome | OutsideMember):
                    return member
            is_open |= holder is Outcome.EXTERNAL
        if not is_type or name.islower():
            return Outcome.EXTERNAL if is_open and following is CALL else Outcome.MISSING
        if found := self._class(path, "java.lang", name):
            return found
        is_standard = name in JAVA_LANG or name in SUPERTYPES
        return Outcome.EXTERNAL if is_standard else self._secondary(path, name)

    def _class(self, path: str, package: str, name: str) -> Found | None:
        """Where several modules have it, that whose folder is nearest."""
        named = self.catalog.files_named(f"{name}.java")
        files = [file for file in named if self.table(file).module.package == package]
        for file in sorted(files, key=lambda file: -len(os.path.commonpath([file, path]))):
            if positions := self.table(file).defined.get((FILE, name)):
                return Found(file, positions[0])
        return None

    def _secondary(self, path: str, name: str) -> Target:
        """Find a class that is not public, and so may share a file with another."""
        package = self.table(path).module.package
        files = self.files_defining(name, ".java")
        for file in files:
            table = self.table(file)
            if table.module.package == package and (FILE, name) in table.defined:
                return self.pick(file, table.defined[FILE, name])
        return Outcome.UNKNOWN if files or name.isupper() else Outcome.EXTERNAL

    def _first_class(self, path: str, names: Sequence[str]) -> tuple[Found, Sequence[str]] | None:
        """The class that a qualified name starts with, and the names after it."""
        for number, name in enumerate(names):
            if found := self._class(path, ".".join(names[:number]), name):
                return found, names[number + 1 :]
        return None

    def _qualified(self, path: str, names: Sequence[str], end: Next) -> Target:
        if start := self._first_class(path, names):
            return self.along(*start, end)
        has_type = any(name[:1].isupper() and not name.isupper() for name in names[1:])
        return Outcome.EXTERNAL if has_type or names[0] in ("java", "javax") else Outcome.UNKNOWN

    def imported_files(self, path: str) -> Iterator[str]:
        module = self.table(path).module
        for source in (module.package, *(route.source for route in module.imports)):
            names = source.split(".")
            if start := self._first_class(path, names):
                yield start[0].path
                continue
            ending = "/" + "/".join(names)
            folders = [f for f in self.catalog.folders_named(names[-1]) if f.endswith(ending)]
            folders += [os.path.dirname(path)] if source == module.package else []
            for folder in folders:
                yield from (f for f in self.catalog.sources_in(folder) if f.endswith(".java"))

    def value(self, target: Target) -> Target:
        return super().value(self.enum_of(target))

    def own_member(self, owner: Found, name: str, following: Next) -> Target:
        """Find a type's own member. Methods, types and fields have separate names."""
        table = self.table(owner.path)
        positions = table.defined.get((owner.position, name), ())
        methods = [p for p in positions if p in table.module.parameters]
        if following is CALL:
            overloads = Overloads(tuple(Found(owner.path, p, owner.given) for p in methods))
            return overloads if methods else self._implicit_method(owner, name)
        types = [p for p in positions if table.definition(p).kind in _ONLY_TYPES]
        fields = [
            p for p in positions if table.definition(p).kind in ("field", "constant", "variant")
        ]
        chosen = types if following is INSTANCE else fields or types
        return Found(owner.path, chosen[0], owner.given) if chosen else Outcome.MISSING

    def declared_members(self, owner: Found, name: str) -> Target:
        """List a type's members, with a record's component for its accessor."""
        own = super().declared_members(owner, name)
        return self.own_member(owner, name, None) if isinstance(own, Outside) else own

    def _implicit_method(self, owner: Found, name: str) -> Target:
        """Find a record's accessor, or a method that every enum has."""
        definition = self.definition(owner)
        if definition.kind == "enum" and name in ("values", "valueOf"):
            result = Instance(owner) if name == "valueOf" else Outside(LIST, (Instance(owner),))
            return Outside(FUNCTION, (result,))
        is_record = "record " in definition.signature
        field = self.own_member(owner, name, None) if is_record else Outcome.MISSING
        return field if field is Outcome.MISSING else Outside(FUNCTION, (self.value(field),))

    def type_member(self, owner: Found, name: str, following: Next) -> Target:
        """Find a class's member, overloaded with the methods that it inherits."""
        if not is_operation(following, "call"):
            return super().type_member(owner, name, following)

        def find() -> Target:
            return _merged([self.own_member(owner, name, CALL), self.inherited(owner, name, CALL)])

        return self.remembered(("methods", owner, name), find)

    def inherited(self, owner: Found, name: str, following: Next) -> Target:
        if not is_operation(following, "call"):
            return super().inherited(owner, name, following)

        def of_base(base: Target) -> Target:
            if isinstance(base, Instance):
                return self.type_member(base.type, name, CALL)
            return self.member(base, name, CALL)

        return _merged([*map(of_base, [*self.bases(owner)])])

    def member(self, target: Target, name: str, following: Next) -> Target:
        member = super().member(target, name, following)
        if member is Outcome.MISSING and name in OBJECT_METHODS:
            return self.outside_member(Outside("Object"), name, following)
        return member

    def outside_member(self, owner: Outside, name: str, following: Next) -> Target:
        if owner.name == "Object" and name not in OBJECT_METHODS:
            return Outcome.UNKNOWN
        if name in ANY_MEMBER and is_operation(following, "call") and owner.name in SUPERTYPES:
            return OutsideMember(owner.name, self.follow("", returns(ANY_MEMBER[name])))
        return super().outside_member(owner, name, following)

    def choose(self, overloads: Overloads, call: Step, arguments: Sequence[Target]) -> Target:
        return self._overloads.choose(overloads.candidates, call.number, arguments)

    def outside_ancestors(self, bases: Set[str]) -> Set[str]:
        return closure(["Object", *bases], lambda name: SUPERTYPES.get(name, ()))

    def may_override(self, method: Found, base: Found) -> bool:
        modifiers = self.definition(base).signature.partition("(")[0].split()
        if "private" in modifiers or "static" in modifiers:
            return False
        return self._overloads.overrides(*map(self._overloads.signature, (method, base)))

    def result(self, function: Found, arguments: Sequence[Target]) -> Target:
        """Type a call's result. A method's type parameters hide those of its class."""
        names = self.table(function.path).module.generics.get(function.position, ())
        given = tuple(each for each in function.given if each[0] not in names)
        return super().result(Found(function.path, function.position, given), arguments)

    def on_instance(self, value: Instance, step: Step, arguments: Sequence[Target]) -> Target:
        if step.operation == "parameter":  # of a lambda, which implements the one abstract method
            table = self.table(value.type.path)
            methods = [p for p in table.module.parameters if table.owner(p) == value.type.position]
            abstract = [p for p in methods if not _HAS_BODY.search(table.definition(p).signature)]
            if len(abstract) != 1:
                return Outcome.UNKNOWN
            return self.apply(Found(value.type.path, abstract[0], value.type.given), step, ())
        return super().on_instance(value, step, arguments)


def _merged(members: list[Target]) -> Target:
    overloaded = (member for member in members if isinstance(member, Overloads))
    methods = {each.bare(): each for member in overloaded for each in member.candidates}
    return Overloads(tuple(methods.values())) if methods else first_known(members)
