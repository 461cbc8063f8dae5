"""Where a name leads. One Resolver serves one state of the tree, so it may remember."""

from collections.abc import Callable, Iterable, Set

from workbench.index.resolution.hierarchy import Hierarchy
from workbench.languages.catalog import Catalog, Located, Resolution
from workbench.languages.facts import FIRST_FIELD, CallSite, Use
from workbench.languages.routes import CALL, INSTANCE, Route
from workbench.languages.table import LANGUAGES, language_of
from workbench.languages.walking.explorer import MAX_REMEMBERED
from workbench.languages.walking.members import HOLDER_KINDS
from workbench.languages.walking.targets import Found, Outcome, OutsideMember, Overloads, Target
from workbench.languages.walking.walker import Walker

_NAME_ONLY = Resolution("name")
_EXTERNAL = Resolution("external")


class Resolver:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._hierarchies: dict[str, Hierarchy] = {}
        self._known: dict[tuple[str, Route], Resolution] = {}

    def __del__(self) -> None:
        """These form cycles with their caches, and so would keep their tables for a long time."""
        for hierarchy in self._hierarchies.values():
            vars(hierarchy.walker).clear()
            vars(hierarchy).clear()

    def resolve(self, path: str, call: CallSite) -> Resolution:
        """Find what a call runs, also through a variable that only holds a function."""
        if call.route is None:
            return _NAME_ONLY
        key = (path, call.route)
        if (resolution := self._known.get(key)) is None:
            if len(self._known) > MAX_REMEMBERED:
                self._known.clear()
            resolution = self._known[key] = self._called(path, call.route)
        return resolution

    def resolve_use(self, path: str, use: Use) -> Resolution:
        """The definition that is named, which may be a variable or a field."""
        if (route := use.route) is None:
            return _NAME_ONLY
        walker = self._walker(path)
        find = walker.callee if use.role == "call" else walker.referent
        target = walker.bounded(lambda: find(path, route))
        if use.role == "import" and target in (Outcome.UNKNOWN, Outcome.MISSING):
            target = walker.bounded(lambda: walker.referent(path, route, INSTANCE))
        return _resolution(walker, target)

    def bound_in(self, path: str, name: str) -> Resolution:
        """What a name means at the top of a file, where it may be an import's alias."""
        return self.resolve_use(path, Use(0, 0, 0, "import", Route("scope", steps=(name,))))

    def imported_files(self, path: str) -> list[str]:
        """The files that a file imports, and its own package's where those need no import."""
        return sorted(set(self._walker(path).imported_files(path)) - {path})

    def broken_manifests(self) -> list[str]:
        """The manifests that do not parse, among those that the answers so far rest on."""
        walkers = (each.walker for each in self._hierarchies.values())
        return sorted({path for walker in walkers for path in walker.manifests.broken})

    def fields(self, name: str) -> list[Located]:
        """Find the fields of a name, which are not among a module's definitions."""
        return [
            Located(path, table.definition(position))
            for path in self._catalog.files_with("fields", name)
            for table in [self._walker(path).table(path)]
            for position, field in enumerate(table.module.fields, FIRST_FIELD)
            if field.name == name
        ]

    def member(self, owner: Located, name: str) -> list[Located]:
        """A type's own or inherited member, with every overload."""
        return self._related(owner, lambda hierarchy, found: hierarchy.members(found, name))

    def own_members(self, owner: Located) -> list[Located]:
        return self._related(owner, Hierarchy.own_members)

    def is_structural(self, owner: Located) -> bool:
        found = self._found(owner)
        return found is not None and self._walker(owner.path).is_structural(found)

    def owner(self, member: Located) -> Located | None:
        return next(iter(self._related(member, Hierarchy.owners)), None)

    def supertypes(self, owner: Located) -> list[Located]:
        """The direct ones: declared, or fitted by having their methods."""
        return self._related(owner, Hierarchy.supertypes)

    def subtypes(self, owner: Located) -> list[Located]:
        return self._related(owner, Hierarchy.subtypes)

    def overridden(self, method: Located) -> list[Located]:
        """The methods of all supertypes through which a call may reach this one."""
        return self._related(method, Hierarchy.overridden)

    def overrides(self, method: Located) -> list[Located]:
        return self._related(method, Hierarchy.overrides)

    def may_run_instead(self, method: Located, named: Located, path: str, route: Route) -> bool:
        """Whether a route that leads to `named` may run a method that does not override it."""
        hierarchy, ours, theirs = self._hierarchy(path), self._found(method), self._found(named)
        if not (ours and theirs) or hierarchy is not self._hierarchy(method.path):
            return False
        reassigned = hierarchy.members_in_reassigned_field(path, route)
        return ours in reassigned or hierarchy.may_implement(ours, theirs)

    def guessed_subtypes(self, owner: Located) -> list[Located]:
        """Those, at any depth, that may derive from a namesake instead."""
        return self._related(owner, Hierarchy.guessed_subtypes)

    def outside_supertypes(self, owner: Located) -> set[str]:
        """The names of all its supertypes that are not in the index."""
        found = self._found(owner)
        return self._hierarchy(owner.path).outside_supertypes(found) if found else set()

    def outside_ancestors(self, owner: Located) -> Set[str]:
        """The outside supertypes, theirs where those are known, and what it may fit unsaid."""
        return self._walker(owner.path).outside_ancestors(self.outside_supertypes(owner))

    def _called(self, path: str, route: Route) -> Resolution:
        walker = self._walker(path)
        named = walker.bounded(lambda: walker.callee(path, route))
        if not walker.is_a(named, *HOLDER_KINDS):
            return _resolution(walker, named)
        held = walker.bounded(lambda: walker.value(named))
        if isinstance(held, Overloads):
            held = walker.choose(held, CALL, ())
        holder = Located(named.path, walker.definition(named))
        if isinstance(held, Found):
            return Resolution("resolved", held.path, walker.definition(held), holder)
        # A field may be given any function.
        is_field = holder.definition.kind == "field"
        return Resolution("name", via=holder) if is_field else _resolution(walker, named)

    def _related(
        self, start: Located, relate: Callable[[Hierarchy, Found], Iterable[Found]]
    ) -> list[Located]:
        hierarchy, found = self._hierarchy(start.path), self._found(start)
        related = dict.fromkeys(each.bare() for each in relate(hierarchy, found)) if found else {}
        return [Located(each.path, hierarchy.walker.definition(each)) for each in related]

    def _found(self, located: Located) -> Found | None:
        position = self._walker(located.path).table(located.path).position_of(located.definition)
        return None if position is None else Found(located.path, position)

    def _walker(self, path: str) -> Walker:
        return self._hierarchy(path).walker

    def _hierarchy(self, path: str) -> Hierarchy:
        # A script may just have lost its `#!` line, and the next request will see that.
        language = language_of(path) or LANGUAGES[0]
        family = language.family or language.name
        if family not in self._hierarchies:
            self._hierarchies[family] = Hierarchy(language.walker(self._catalog), family)
        return self._hierarchies[family]


def _resolution(walker: Walker, target: Target) -> Resolution:
    if isinstance(target, Found):
        return Resolution("resolved", target.path, walker.definition(target))
    if isinstance(target, OutsideMember):
        return Resolution("external", outside_type=target.owner)
    return _EXTERNAL if target is Outcome.EXTERNAL else _NAME_ONLY
