"""Where a call leads. One Resolver serves one state of the tree, so it may remember."""

from importlib import import_module

from workbench.languages.catalog import Catalog, Resolution
from workbench.languages.facts import CallSite, Route
from workbench.languages.table import language_of
from workbench.languages.walker import MOST_REMEMBERED, Found, Outcome, Walker

_NAME_ONLY = Resolution("name")
_EXTERNAL = Resolution("external")


class Resolver:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._walkers: dict[str, Walker] = {}
        self._known: dict[tuple[str, Route], Resolution] = {}

    def resolve(self, path: str, call: CallSite) -> Resolution:
        if call.route is None:
            return _NAME_ONLY
        key = (path, call.route)
        if (resolution := self._known.get(key)) is None:
            if len(self._known) > MOST_REMEMBERED:
                self._known.clear()
            resolution = self._known[key] = self._follow(path, call.route)
        return resolution

    def _follow(self, path: str, route: Route) -> Resolution:
        language = language_of(path)
        if language is None or language.family is None:
            return _NAME_ONLY
        if language.family not in self._walkers:
            module = import_module(f"workbench.languages.{language.family}.resolver")
            self._walkers[language.family] = module.WALKER(self._catalog)
        walker = self._walkers[language.family]
        target = walker.callee(path, route)
        if isinstance(target, Found):
            return Resolution("resolved", target.path, walker.definition(target))
        return _EXTERNAL if target is Outcome.EXTERNAL else _NAME_ONLY
