"""The members of types and of their instances, with those that they inherit."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from workbench.languages.facts import FIRST_FIELD
from workbench.languages.routes import CALL, INSTANCE, Route, Step
from workbench.languages.walking.explorer import Explorer
from workbench.languages.walking.library import Library
from workbench.languages.walking.targets import (
    SELF,
    Both,
    Either,
    Found,
    Given,
    Instance,
    Namespace,
    Outcome,
    Outside,
    OutsideMember,
    Overloads,
    Target,
    agreed,
    certain,
    first_known,
    one_of,
)

TYPE_KINDS = frozenset({"class", "interface", "struct", "enum", "union", "trait", "type", "object"})
HOLDER_KINDS = frozenset({"variable", "constant", "field"})

Next = str | Step | None
"""What follows a name in its route. It tells a type from a value, and a method from a field."""


def is_operation(following: Next, *operations: str) -> bool:
    return isinstance(following, Step) and following.operation in operations


class Members(Explorer, ABC):
    library = Library({})
    bases_are_ordered = False
    """Whether a base's own member beats the later bases', and an outside base may hide them."""

    @abstractmethod
    def follow(self, path: str, route: Route | None, given: Given = (), end: Next = None) -> Target:
        """Follow a route, given in `end` what comes after its last name."""

    def in_namespace(self, namespace: Namespace, name: str, following: Next) -> Target:
        return Outcome.UNKNOWN

    def may_have(self, outside_type: str, name: str) -> bool:
        return True

    def is_empty_base(self, route: Route) -> bool:
        return False

    def value(self, target: Target) -> Target:
        """What a variable, a field or a property holds. Anything else stands for itself."""
        if isinstance(target, OutsideMember):
            return target.value
        if isinstance(target, Either):
            return one_of(map(self.value, target.parts))
        if not isinstance(target, Found):
            return target
        table = self.table(target.path)
        if target.position < FIRST_FIELD:
            definition = table.module.definitions[target.position]
            if definition.kind not in HOLDER_KINDS and definition.role != "property":
                return target
        elif not table.module.fields[target.position - FIRST_FIELD].name:
            return target
        route = table.module.values.get(target.position)
        return self.remembered(
            ("value", target), lambda: self.value(self.follow(target.path, route, target.given))
        )

    def enum_of(self, target: Target) -> Target:
        """Turn a variant into a value of its enum. Anything else stands for itself."""
        if self.is_a(target, "variant"):
            return Instance(Found(target.path, self.definition(target).parent))
        return target

    def along(self, target: Target, names: Sequence[str], end: Next) -> Target:
        for number, name in enumerate(names, 1):
            target = self.member(target, name, names[number] if number < len(names) else end)
        return target

    def linked(self, path: str, owner: int, name: str, end: Next = None) -> list[Target]:
        """Where each link leads by which a file binds a name, such as an import."""
        links = self.table(path).links.get((owner, name), ())
        return [certain(self.follow(path, link.route, (), end)) for link in links]

    def member(self, target: Target, name: str, following: Next) -> Target:
        self.count_step()
        match target := self.value(target):
            case Outcome():
                return certain(target)
            case Namespace():
                return certain(self.in_namespace(target, name, following))
            case Found():
                return self.static_member(target, name, following)
            case Instance():
                return looked_up_on(target, self.type_member(target.type, name, following))
            case Outside():
                return self.outside_member(target, name, following)
            case Either():
                members = [self.member(part, name, following) for part in target.parts]
                return one_of(each for each in members if self._may_exist(each, name))
            case Both():
                return first_known(self.member(part, name, following) for part in target.parts)
        return Outcome.UNKNOWN

    def _may_exist(self, member: Target, name: str) -> bool:
        return not isinstance(member, OutsideMember) or self.may_have(member.owner, name)

    def static_member(self, owner: Found, name: str, following: Next) -> Target:
        if self.definition(owner).kind not in TYPE_KINDS:
            return Outcome.UNKNOWN
        return certain(looked_up_on(Instance(owner), self.type_member(owner, name, following)))

    def outside_member(self, owner: Outside, name: str, following: Next) -> Target:
        return OutsideMember(owner.name, self.from_library(owner, name))

    def from_library(self, owner: Outside, name: str) -> Target:
        if (route := self.library.member(owner.name, name)) is None:
            return Outcome.UNKNOWN
        given = (("0", owner.argument(0)), ("1", owner.argument(1)), (SELF, owner))
        return self.follow("", route, given)

    def type_member(self, owner: Found, name: str, following: Next) -> Target:
        # Only these two tell members apart, and the rest would keep the memory from serving.
        is_called = is_operation(following, "call")
        following = CALL if is_called else INSTANCE if is_operation(following, "instance") else None

        def find() -> Target:
            own = self.own_member(owner, name, following)
            return self.inherited(owner, name, following) if own is Outcome.MISSING else own

        return self.remembered(("member", owner, name, following), find)

    def own_member(self, owner: Found, name: str, following: Next) -> Target:
        positions = self.table(owner.path).defined.get((owner.position, name), ())
        return with_given(self.among(owner.path, positions), owner.given)

    def among(self, path: str, positions: Sequence[int]) -> Target:
        """What a name means that has these definitions."""
        if len(positions) < 2:
            return self.pick(path, positions)
        definitions = [self.table(path).definition(position) for position in positions]
        if definitions[0].role == "property":
            return Found(path, positions[0])  # the getter; a setter is assigned to
        is_overloaded = sum(not each.is_signature for each in definitions) <= 1
        if is_overloaded and all(each.kind in ("function", "method") for each in definitions):
            return Overloads(tuple(Found(path, position) for position in positions))
        return Outcome.UNKNOWN

    def bases(self, owner: Found) -> Iterator[Target]:
        """An instance of each direct base."""
        for route in self.table(owner.path).module.bases.get(owner.position, ()):
            if route is None or not self.is_empty_base(route):
                base = self.follow(owner.path, route, owner.given)
                yield from base.parts if isinstance(base, Both) else [certain(base)]

    def inherited(self, owner: Found, name: str, following: Next) -> Target:
        members: list[Target] = []
        for base in self.bases(owner):
            if isinstance(base, Instance):
                member = self.type_member(base.type, name, following)
                is_first = all(each is Outcome.MISSING for each in members)
                if is_first and self._is_own(member, base.type):
                    return member
            elif isinstance(base, Outside) and not self.bases_are_ordered:
                member = self.outside_member(base, name, following)
            else:
                member = Outcome.UNKNOWN
            members.append(member)
        return agreed(members) if self.bases_are_ordered else first_known(members)

    def _is_own(self, member: Target, owner: Found) -> bool:
        found = member.candidates[0] if isinstance(member, Overloads) else member
        if not (isinstance(found, Found) and found.path == owner.path):
            return False
        return self.table(found.path).owner(found.position) == owner.position


def with_given(member: Target, given: Given) -> Target:
    if given and isinstance(member, Found):
        return member.with_given(given)
    if given and isinstance(member, Overloads):
        return Overloads(tuple(each.with_given(given) for each in member.candidates))
    return member


def looked_up_on(receiver: Target, member: Target) -> Target:
    return with_given(member, ((SELF, receiver),))
