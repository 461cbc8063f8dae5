"""Where a call leads."""

from workbench.index.catalog import Catalog, Resolution
from workbench.index.facts import CallSite


class Resolver:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def resolve(self, path: str, call: CallSite) -> Resolution:
        route = call.route
        if route and route.kind == "definition" and not route.steps:
            if module := self._catalog.module(path):
                return Resolution("resolved", path, module.definitions[route.anchor])
        return Resolution("name")
