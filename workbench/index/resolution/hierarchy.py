"""Supertypes, subtypes and overrides, worked out when asked so that none can be stale."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from workbench.core.closure import closure, nearest_first
from workbench.languages.facts import Topic
from workbench.languages.routes import CALL, Route
from workbench.languages.table import family_of
from workbench.languages.walking.targets import (
    Both,
    Either,
    Found,
    Instance,
    Outside,
    OutsideMember,
    Overloads,
    Target,
)
from workbench.languages.walking.walker import Walker


class Hierarchy:
    """Of one family of languages."""

    def __init__(self, walker: Walker, family: str) -> None:
        self.walker = walker
        self._family = family
        self._bases = cache(self._find_bases)
        self._subtypes = cache(self._find_subtypes)
        self._declared_subtypes = cache(self._find_declared_subtypes)
        self._derived_in = cache(self._find_derived_in)
        self._heirs = cache(lambda owner: nearest_first([owner], self._declared_subtypes)[1:])
        self._mixed_heirs = cache(self._find_mixed_heirs)
        self._defining = cache(self._find_defining)
        self._required = cache(self._find_required)

    def owners(self, member: Found) -> list[Found]:
        return _definitions(self.walker.bounded(lambda: self.walker.owner(member) or Both(())))

    def members(self, owner: Found, name: str) -> list[Found]:
        walker = self.walker
        methods = walker.bounded(lambda: walker.type_member(owner, name, CALL))
        return _definitions(methods) or _definitions(
            walker.bounded(lambda: walker.type_member(owner, name, None))
        )

    def own_members(self, owner: Found) -> list[Found]:
        """Those that code can name."""
        return [
            Found(owner.path, positions[0])
            for (holder, name), positions in self.walker.table(owner.path).defined.items()
            if holder == owner.position and name.isidentifier()
        ]

    def supertypes(self, owner: Found) -> list[Found]:
        defined = self.walker.table(owner.path).defined
        names = {name for position, name in defined if position == owner.position}
        fitted = (each for name in sorted(names) for each in self._fitted(owner, name))
        return [*self._declared_supertypes(owner), *fitted]

    def subtypes(self, owner: Found) -> list[Found]:
        return self._subtypes(owner)

    def outside_supertypes(self, owner: Found) -> set[str]:
        bases = (base for each in self._lineage(owner) for base in self._bases(each))
        return {base.name for base in bases if isinstance(base, Outside)}

    def overridden(self, method: Found) -> Iterator[Found]:
        """Find what a method overrides, also in another base of an heir, as with a mixin."""
        name = self.walker.definition(method).name
        for owner in self.owners(method):
            mixed = self._mixed_heirs(owner)
            heirs = [owner, *(each for each in mixed if self._may_inherit(each, method))]
            above = [each for heir in heirs for each in self._lineage(heir)[1:]]
            for base in dict.fromkeys([*above, *self._fitted_with(owner, method)]):
                for each in self._declared(base, name):
                    if each != method and self._overrides(method, each):
                        yield each

    def overrides(self, method: Found) -> Iterator[Found]:
        name = self.walker.definition(method).name
        for owner in self.owners(method):
            for subtype in [
                *nearest_first([owner], self._subtypes)[1:],
                *self._made_for(owner, name),
            ]:
                for each in self._declared(subtype, name) or self.members(subtype, name):
                    is_other = each != method and owner not in self.owners(each)
                    if is_other and self._overrides(each, method):
                        yield each

    def guessed_subtypes(self, owner: Found) -> list[Found]:
        def sure_heirs(base: Found) -> list[Found]:
            heirs = self._declared_subtypes(base)
            return [each for each in heirs if not self.walker.is_base_guessed(each, base)]

        sure = closure([owner], sure_heirs)
        return [each for each in self._heirs(owner) if each not in sure]

    def members_in_reassigned_field(self, path: str, route: Route) -> list[Found]:
        """What `self.store.save` means in the subtypes that put something else in `store`."""
        walker, (*before, name) = self.walker, route.then or route.steps or ("",)
        if not (before and isinstance(name, str) and isinstance(before[-1], str)):
            return []
        field = walker.bounded(lambda: walker.follow(path, route.without_last()))
        if not walker.is_a(field, "field"):
            return []
        heirs = [heir for owner in self.owners(field.bare()) for heir in self._heirs(owner)]
        again = [each for heir in heirs for each in self._declared(heir, before[-1])]
        members = (walker.bounded(partial(walker.member, each, name, CALL)) for each in again)
        parts = (each.parts if isinstance(each, Either) else [each] for each in members)
        return [found for each in parts for part in each for found in _definitions(part)]

    def may_implement(self, method: Found, required: Found) -> bool:
        """Whether its type fits the interface, if a base from outside has the other methods."""
        holders = [each for own in self.owners(method) for each in (own, *self._heirs(own))]
        name = self.walker.definition(method).name
        return any(
            self._has_like(holder, interface, name)
            and all(
                self._has_like(holder, interface, each) or self._may_get_from_outside(holder, each)
                for each in self._required(interface)
            )
            for interface in self.owners(required)
            if self._required(interface)
            for holder in holders
            if self.outside_supertypes(holder)
        )

    def _may_get_from_outside(self, owner: Found, name: str) -> bool:
        member = self.walker.bounded(lambda: self.walker.type_member(owner, name, CALL))
        bases = self.outside_supertypes(owner) if isinstance(member, OutsideMember) else ()
        return any(self.walker.may_have(base, name) for base in bases)

    def _made_for(self, interface: Found, name: str) -> list[Found]:
        """Find the objects in an interface's place by their method, as they need not name it."""
        is_structural = self.walker.is_structural(interface)
        holders = self._defining("definitions", name) if is_structural else []
        return [each for each in holders if interface in self._lineage(each)[1:]]

    def _fitted_with(self, owner: Found, method: Found) -> list[Found]:
        """Find the interfaces that a method helps to fit, with those that an heir adds."""
        name = self.walker.definition(method).name
        heirs = self._heirs(owner) if self._defining("required", name) else []
        holders = [owner, *(each for each in heirs if method in self.members(each, name))]
        return [base for each in holders for base in self._fitted(each, name)]

    def _may_inherit(self, heir: Found, method: Found) -> bool:
        """Where it is not known which base's method wins, this one may."""
        members = self.members(heir, self.walker.definition(method).name)
        return method in members or not members

    def _find_mixed_heirs(self, owner: Found) -> list[Found]:
        """The subtypes that bring in another base."""
        return [each for each in self._heirs(owner) if len(self._declared_supertypes(each)) > 1]

    def _overrides(self, method: Found, base: Found) -> bool:
        return self._holds(self.walker.may_override, method, base)

    def _holds(self, relation: Callable[[Found, Found], bool], one: Found, other: Found) -> bool:
        """Whether a relation holds, which it is taken to if the search for it gives up."""
        return self.walker.bounded(lambda: other if relation(one, other) else one) != one

    def _declared(self, owner: Found, name: str) -> list[Found]:
        return _definitions(self.walker.bounded(lambda: self.walker.declared_members(owner, name)))

    def _find_bases(self, owner: Found) -> tuple[Target, ...]:
        bases = self.walker.bounded(lambda: Both(tuple(self.walker.supertypes(owner))))
        return bases.parts if isinstance(bases, Both) else ()

    def _declared_supertypes(self, owner: Found) -> list[Found]:
        return [base.type.bare() for base in self._bases(owner) if isinstance(base, Instance)]

    def _lineage(self, owner: Found) -> list[Found]:
        return nearest_first([owner], self._declared_supertypes)

    def _files_with(self, topic: Topic, name: str) -> list[str]:
        paths = self.walker.catalog.files_with(topic, name)
        return [path for path in paths if family_of(path) == self._family]

    def _find_declared_subtypes(self, owner: Found) -> list[Found]:
        names = closure([self.walker.definition(owner).name], self.walker.catalog.aliases_of)
        paths = sorted({path for name in names for path in self._files_with("subtypes", name)})
        return [each for path in paths for each in self._derived_in(path).get(owner, [])]

    def _find_subtypes(self, owner: Found) -> list[Found]:
        """Find a type's subtypes and what fits it. Only a declared subtype inherits methods."""
        subtypes = [*self._declared_subtypes(owner)]
        if required := self._required(owner):
            rarest = min(required, key=lambda name: len(self._files_with("definitions", name)))
            holders = self._defining("definitions", rarest)
            concrete = (each for each in holders if not self._required(each))
            heirs = [heir for each in concrete for heir in self._heirs(each)]
            subtypes += [
                each
                for each in dict.fromkeys([*holders, *heirs])
                if self._fits(each, owner) and self._holds(self.walker.is_meant_as, each, owner)
            ]
        return list(dict.fromkeys(subtypes))

    def _find_derived_in(self, path: str) -> dict[Found, list[Found]]:
        """A file's types, by each supertype that they declare."""
        walker = self.walker
        derived: dict[Found, list[Found]] = {}
        for each in _definitions(walker.bounded(lambda: Both(tuple(walker.deriving(path))))):
            for base in self._declared_supertypes(each):
                derived.setdefault(base, []).append(each)
        return derived

    def _find_defining(self, topic: Topic, name: str) -> list[Found]:
        """The types that have a method of this name."""
        methods = self.walker.definitions_named(name, self._files_with(topic, name))
        return [owner for each in methods for owner in self.owners(each)]

    def _find_required(self, owner: Found) -> list[str]:
        """Find the methods that a type and its supertypes require, if methods can fit it."""
        if not self.walker.is_structural(owner):
            return []
        return [
            name for each in self._lineage(owner) for name in self.walker.required_methods(each)
        ]

    def _fitted(self, owner: Found, name: str) -> list[Found]:
        """The types with a method of this name that `owner` fits without saying so."""
        return [each for each in self._defining("required", name) if self._fits(owner, each)]

    def _fits(self, candidate: Found, interface: Found) -> bool:
        if candidate == interface or not self.walker.is_structural(interface):
            return False
        if not self.walker.fits_by_methods(candidate):
            return False
        return all(self._has_like(candidate, interface, name) for name in self._required(interface))

    def _has_like(self, candidate: Found, interface: Found, name: str) -> bool:
        wanted = self.members(interface, name)
        return any(
            self._holds(self.walker.may_fit, each, base) or each == base
            for each in self.members(candidate, name)
            for base in wanted
        )


def _definitions(target: Target) -> list[Found]:
    if isinstance(target, Overloads):
        return [each.bare() for each in target.candidates]
    parts = target.parts if isinstance(target, Both) else [target]
    return [each.bare() for each in parts if isinstance(each, Found)]
