"""Ruby: a base or a mixin is looked up in the modules around its use, the nearest first."""

from collections.abc import Iterator

from workbench.languages.routes import Route
from workbench.languages.walking.by_name import NameWalker, names_in
from workbench.languages.walking.targets import Found


class RubyWalker(NameWalker):
    def types_meant(self, path: str, route: Route) -> tuple[list[Found], bool]:
        if not route.source:
            return super().types_meant(path, route)
        heir, written = Found(path, route.anchor), names_in(route.source)
        fitting = [
            each
            for each in self.namesakes(route)
            if each != heir and self.ends_as_written(each, route)
        ]
        is_absolute = route.source.startswith("::")
        for outer in [()] if is_absolute else self._nesting(heir):
            if types := [each for each in fitting if self.full_name(each) == (*outer, *written)]:
                return types, True
        # An ancestor of the class may still bring one of them into view.
        return [] if is_absolute else fitting, False

    def _nesting(self, inner: Found) -> Iterator[tuple[str, ...]]:
        while inner.position >= 0:
            yield self.full_name(inner)
            inner = Found(inner.path, self.definition(inner).parent)
        yield ()
