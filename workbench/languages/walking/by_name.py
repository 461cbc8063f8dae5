"""The walker of a language whose calls are known by name only: bases and imports by their looks."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from workbench.languages.catalog import Catalog
from workbench.languages.routes import Route
from workbench.languages.walking.members import TYPE_KINDS, Next
from workbench.languages.walking.targets import Both, Found, Instance, Outcome, Overloads, Target
from workbench.languages.walking.walker import Walker

_SEPARATOR = re.compile(r"[./\\]+")


def names_in(qualified: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", qualified))


class NameWalker(Walker):
    def __init__(
        self, catalog: Catalog, extensions: Sequence[str], *, shares_packages: bool
    ) -> None:
        """Resolve by names. With `shares_packages`, a package's files need no imports."""
        super().__init__(catalog)
        self._extensions = tuple(extensions)
        self._shares_packages = shares_packages

    def named(self, path: str, route: Route, end: Next) -> Target:
        types, _ = self.types_meant(path, route)
        return Both(tuple(map(Instance, types))) if types else Outcome.EXTERNAL

    def types_meant(self, path: str, route: Route) -> tuple[list[Found], bool]:
        """Those that fit what is written, the file's own first, and whether that is sure."""
        namesakes = self.namesakes(route)
        fitting = [each for each in namesakes if self.ends_as_written(each, route)]
        types = fitting or namesakes
        types = [each for each in types if each.path == path] or types
        return types, bool(fitting) and len(set(map(self.full_name, types))) == 1

    def is_base_guessed(self, heir: Found, base: Found) -> bool:
        routes = filter(None, self.table(heir.path).module.bases.get(heir.position, ()))
        meant = (self.types_meant(heir.path, route) for route in routes)
        return not any(is_sure and base in types for types, is_sure in meant)

    def full_name(self, found: Found) -> tuple[str, ...]:
        package = self.table(found.path).module.package
        return names_in(f"{package} {self.definition(found).qualified_name}")

    def ends_as_written(self, found: Found, route: Route) -> bool:
        written = names_in(route.source) or route.steps
        return self.full_name(found)[-len(written) :] == written

    def namesakes(self, route: Route) -> list[Found]:
        named = self._defined(route.steps[-1] if route.steps else "")
        return [each for each in named if self.is_a(each, *TYPE_KINDS, "module")]

    def _defined(self, name: str) -> list[Found]:
        return self.definitions_named(name, self.files_defining(name, self._extensions))

    def own_member(self, owner: Found, name: str, following: Next) -> Target:
        """Find a type's own member, also one defined apart from it, as `Cart::total` may be."""
        type_name = self.definition(owner).name
        members = [
            each
            for each in self._defined(name)
            if (each.path, self.definition(each).parent) == (owner.path, owner.position)
            or self._written_owner(each) == type_name
        ]
        return Overloads(tuple(members)) if members else Outcome.MISSING

    def _written_owner(self, member: Found) -> str | None:
        definitions = self.table(member.path).module.definitions
        definition = definitions[member.position]
        around = definitions[definition.parent].qualified_name if definition.parent >= 0 else ""
        names = re.findall(r"[^.:]+", definition.qualified_name.removeprefix(around))
        return names[-2] if definition.is_member and len(names) > 1 else None

    def owner(self, member: Found) -> Found | None:
        if name := self._written_owner(member):
            types = self.named(member.path, Route("scope", steps=(name,)), None)
            first = types.parts[0] if isinstance(types, Both) else None
            return first.type if isinstance(first, Instance) else None
        parent = self.definition(member).parent
        is_mixin = parent >= 0 and self.definition(Found(member.path, parent)).kind == "module"
        return Found(member.path, parent) if is_mixin else super().owner(member)

    def imported_files(self, path: str) -> Iterator[str]:
        module = self.table(path).module
        for route in module.imports:
            yield from self._files(path, route.source) or self._package(route.source)
        if self._shares_packages:
            names = _SEPARATOR.split(module.package)
            for length in range(len(names), 0, -1):
                yield from self._package(".".join(names[:length]), is_own=True)

    def _files(self, path: str, source: str) -> list[str]:
        """Those whose path ends most like the import. A header comes with its implementation."""
        stem = os.path.splitext(source)[0] if source.endswith(self._extensions) else source
        names = [name for name in _SEPARATOR.split(stem) if name]
        if not names:
            return []
        files = [f for end in self._extensions for f in self.catalog.files_named(names[-1] + end)]

        def likeness(file: str) -> int:
            steps = os.path.splitext(file)[0].lower().split("/")
            pairs = zip(reversed(steps), reversed(names), strict=False)
            return sum(step == name.lower() for step, name in pairs)

        best, folder = max(map(likeness, files), default=0), os.path.dirname(path)
        return [f for f in files if likeness(f) == best or os.path.dirname(f) == folder]

    def _package(self, source: str, *, is_own: bool = False) -> Iterable[str]:
        """The files of the package that an import names, or names a member of."""
        if not self._shares_packages:
            return ()
        name = ".".join(_SEPARATOR.split(source))
        while name and name not in self._packages and not is_own:
            name = name.rpartition(".")[0]
        return self._packages.get(name, ()) if name or is_own else ()

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        packages: dict[str, list[str]] = {}
        for file in [each for each in self.catalog.sources() if each.endswith(self._extensions)]:
            name = ".".join(_SEPARATOR.split(self.table(file).module.package))
            packages.setdefault(name, []).append(file)
        return packages
