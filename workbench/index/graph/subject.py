"""The definitions that a question is about, and whether a call or a use can mean one of them."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from workbench.index.graph.naming import AskedName
from workbench.index.selections import mentioning
from workbench.index.storage.rows import GROUPING_KINDS
from workbench.index.view import View
from workbench.languages.catalog import Located, Resolution
from workbench.languages.facts import CallSite, Definition, Use
from workbench.languages.table import family_of, language_of


class SymbolId(NamedTuple):
    """Overloads share it, and it outlasts edits that move the definition within its file."""

    path: str
    qualified_name: str


def id_of(located: Located) -> SymbolId:
    return SymbolId(located.path, located.definition.qualified_name)


def targets_of(resolution: Resolution) -> list[SymbolId]:
    return list(map(id_of, resolution.targets))


def definitions_meant(view: View, text: str) -> list[Located]:
    """Find the scope's definitions of a name, or the innermost one at `path:line`."""
    asked = AskedName.parse(text)
    if asked.place:
        path = str(view.context.roots.resolve(asked.place[0]).path)
        enclosing = innermost(view, path, asked.place[1])
        return [Located(path, enclosing)] if enclosing else []
    names = asked.spellings()
    if asked.qualifiers:
        # A namespace may have a dot in its own name.
        names.append(".".join((*asked.qualifiers, asked.name)))
    for name in names:
        if found := [each for each in view.definitions(name) if "." in name or asked.fits(*each)]:
            return found
    indirect = _inherited(view, asked) or _fields(view, asked) or _imported_as(view, asked)
    return list(dict.fromkeys(indirect))


def innermost(view: View, path: str, line: int) -> Definition | None:
    around = [
        each
        for each in view.definitions_in(path)
        if each.start_line <= line <= each.end_line and each.kind not in GROUPING_KINDS
    ]
    return next((each for each in around if each.line == line), around[-1] if around else None)


def _inherited(view: View, asked: AskedName) -> list[Located]:
    if not asked.qualifiers:
        return []
    owner = AskedName(asked.qualifiers[-1], asked.qualifiers[:-1])
    owners = [each for each in view.definitions(owner.name) if owner.fits(*each)]
    resolver = view.catalog.resolver()
    return [member for each in owners for member in resolver.member(each, asked.name)]


def _fields(view: View, asked: AskedName) -> list[Located]:
    fields = view.catalog.resolver().fields(asked.name)
    return [each for each in fields if view.holds(each.path) and asked.fits(*each)]


def _imported_as(view: View, asked: AskedName) -> list[Located]:
    """What the files that import something under this name mean by it."""
    view.require(mentioning(asked.name))
    found = []
    for path in filter(view.holds, view.catalog.files_mentioning(asked.name)):
        module = view.catalog.module(path)
        links = module.links if module else ()
        link = next((each for each in links if each.name == asked.name), None)
        if link and asked.fits_module(path):
            bound = view.catalog.resolver().resolve_use(path, Use(0, 0, 0, "import", link.route))
            if bound.target and bound.target.definition.name != asked.name:
                found.append(bound.target)
    return found


class Subject:
    """Some definitions, with the methods of their bases through which a call may reach them."""

    def __init__(self, view: View, definitions: Iterable[Located]) -> None:
        self.definitions = list(definitions)
        self.names = list(dict.fromkeys(each.definition.name for each in self.definitions))
        self.ids = set(map(id_of, self.definitions))
        self.families = {family_of(each.path) for each in self.definitions}
        self._resolver = view.catalog.resolver()

    @cached_property
    def bases(self) -> dict[SymbolId, Located]:
        methods = (each for each in self.definitions if is_overridable(each))
        return {id_of(base): base for each in methods for base in self._resolver.overridden(each)}

    @cached_property
    def outside_bases(self) -> set[str]:
        owners = filter(None, map(self._resolver.owner, self.definitions))
        return {name for each in owners for name in self._resolver.outside_supertypes(each)}

    @cached_property
    def outside_ancestors(self) -> set[str]:
        """The outside types on whose values a call may run one of the definitions."""
        owners = filter(None, map(self._resolver.owner, self.definitions))
        return {name for each in owners for name in self._resolver.outside_ancestors(each)}

    def is_target_of(self, resolution: Resolution) -> bool:
        return not self.ids.isdisjoint(targets_of(resolution))

    def base_behind(self, site: CallSite | Use, resolution: Resolution) -> Located | None:
        """The base method that is named, where the object decides which override runs."""
        if resolution.definition is None or self.is_target_of(resolution) or names_its_class(site):
            return None
        return next(filter(None, map(self.bases.get, targets_of(resolution))), None)

    def reconsidered(self, path: str, site: CallSite | Use, resolution: Resolution) -> Resolution:
        """Match a use by name after all, if it leads to a namesake and may still run ours."""
        if not ((named := resolution.target) and site.route):
            return resolution
        methods = filter(is_overridable, self.definitions)
        is_open = not self.may_be_meant_by(site, resolution) and any(
            self._resolver.may_run_instead(each, named, path, site.route) for each in methods
        )
        return Resolution("name") if is_open else resolution

    def may_be_meant_by(self, site: CallSite | Use, resolution: Resolution) -> bool:
        """Whether a use is not known to lead elsewhere."""
        if self.is_target_of(resolution) or self.base_behind(site, resolution):
            return True
        if resolution.outside_type:
            return resolution.outside_type in self.outside_ancestors
        return resolution.confidence == "name" and not site.is_local and bool(self.ids)


def is_constructor(located: Located) -> bool:
    language, definition = language_of(located.path), located.definition
    names = language.constructor_names if language else ()
    return definition.role == "constructor" or definition.name in names


def is_overridable(located: Located) -> bool:
    is_method = located.definition.is_member or located.definition.kind in ("method", "property")
    return is_method and not is_constructor(located)


def names_its_class(site: CallSite | Use) -> bool:
    """Whether a call, like `super().step()`, runs one class's method whatever the object."""
    return site.route is not None and site.route.kind == "super" and not site.route.then
