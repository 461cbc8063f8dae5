"""Where a call leads. One Resolver serves one state of the tree, so it may remember."""

from workbench.languages.catalog import Catalog, Resolution
from workbench.languages.facts import CallSite, Route
from workbench.languages.table import language_of
from workbench.languages.walker import MAX_REMEMBERED, Found, Outcome, Walker

_NAME_ONLY = Resolution("name")
_EXTERNAL = Resolution("external")


class Resolver:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._walkers: dict[str, Walker | None] = {}
        self._known: dict[tuple[str, Route], Resolution] = {}

    def resolve(self, path: str, call: CallSite) -> Resolution:
        if call.route is None:
            return _NAME_ONLY
        key = (path, call.route)
        if (resolution := self._known.get(key)) is None:
            if len(self._known) > MAX_REMEMBERED:
                self._known.clear()
            resolution = self._known[key] = self._follow(path, call.route)
        return resolution

    def _follow(self, path: str, route: Route) -> Resolution:
        language = language_of(path)
        if language and language.name not in self._walkers:
            self._walkers[language.name] = language.walker(self._catalog)
        if not (language and (walker := self._walkers[language.name])):
            return _NAME_ONLY
        target = walker.callee(path, route)
        if isinstance(target, Found):
            return Resolution("resolved", target.path, walker.definition(target))
        return _EXTERNAL if target is Outcome.EXTERNAL else _NAME_ONLY
