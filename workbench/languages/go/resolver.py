"""Go: a package is a folder, and a type has the methods that any file of its package gives it."""

import os
import re
from collections.abc import Iterator, Sequence, Set
from functools import cache, partial

from workbench.languages.catalog import Catalog
from workbench.languages.facts import FILE, UNDERLYING
from workbench.languages.go.modules import GoModules, package_folders
from workbench.languages.go.suites import is_test_file
from workbench.languages.routes import CALL, ELEMENT, FUNCTION, INDEX, KEY, LIST, MAP, Route, Step
from workbench.languages.walking.explorer import ANONYMOUS
from workbench.languages.walking.library import FIRST, SECOND, Library, returns
from workbench.languages.walking.members import Next, with_given
from workbench.languages.walking.targets import (
    Found,
    Instance,
    Namespace,
    Outcome,
    Outside,
    OutsideMember,
    Target,
    agreed,
    certain,
    first_known,
)
from workbench.languages.walking.walker import Walker

_BUILTINS = frozenset(
    """any append bool byte cap clear close complex complex64 complex128 copy delete error float32
    float64 imag int int8 int16 int32 int64 len make max min new panic print println real recover
    rune string uint uint8 uint16 uint32 uint64 uintptr""".split()  # noqa: SIM905
)
# By custom, `yaml.v3`, `go-yaml` and `yaml/v3` all hold the package `yaml`.
_USUAL_NAME = re.compile(r"\b(\w+?)(?:[.-]go)?(?:[./]v\d+)?\Z")
# The standard packages whose functions hand back the types that they are given.
_GENERIC_PACKAGES = frozenset(
    {"slices", "maps", "cmp", "sync", "iter", "unique", "weak", "errors", "reflect"}
)
_SAME_TYPE = {"byte": "uint8", "rune": "int32", "any": "", ANONYMOUS: ""}
# Any type may fit these without naming them.
_STANDARD_INTERFACES = frozenset(
    """error Stringer Reader Writer Closer Seeker ReadCloser WriteCloser ReadWriter ReadWriteCloser
    ReadSeeker ReaderAt WriterAt ReaderFrom WriterTo StringWriter ByteReader ByteWriter RuneReader
    Handler ResponseWriter RoundTripper Flusher Hijacker Pusher Context Conn Listener Addr Marshaler
    Unmarshaler TextMarshaler TextUnmarshaler BinaryMarshaler BinaryUnmarshaler FS FileInfo DirEntry
    Hash Locker Interface""".split()  # noqa: SIM905
)
_FOREIGN = Outside("")
"""A value that came out of another module, which cannot name this one's types."""

_LIBRARY = Library(
    {
        LIST: {"(element) (index)": FIRST},
        f"{MAP} Seq2": {"(key)": FIRST, "(element) (index)": SECOND},
        "chan Seq": {"(key) (element)": FIRST},
        "Pointer": {"Load Swap Value": returns(FIRST)},
    }
)


class GoWalker(Walker):
    library = _LIBRARY
    special_methods = {step.operation: (UNDERLYING, step) for step in (CALL, ELEMENT, KEY, INDEX)}

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self._modules = GoModules(self.manifests, catalog.root)
        self._members = cache(self._list_members)

    def named(self, path: str, route: Route, end: Next) -> Target:
        if route.kind == "import":
            return self.along(self._package(path, route.source), route.steps, end)
        name, *rest = route.steps
        first = self.remembered(("name", path, name), lambda: self._global(path, name))
        return self.along(first, rest, end)

    def _global(self, path: str, name: str) -> Target:
        if (target := self._beside(path, name)) is not Outcome.MISSING:
            return target
        if source := self._imported_as(path, name):
            return self._package(path, source)
        if name in _BUILTINS:
            return Outcome.EXTERNAL
        packages = (each for each in self.linked(path, FILE, "*") if isinstance(each, Namespace))
        return certain(agreed(self.in_namespace(each, name, None) for each in packages))

    def _beside(self, path: str, qualified_name: str, *, with_tests: bool = False) -> Target:
        """Find a name in the file's own package."""
        package = self.table(path).module.package
        members = self._members(os.path.dirname(path), package, with_tests or is_test_file(path))
        candidates = members.get(qualified_name, [])
        # Files for different platforms define the same names; a file's own is the one it means.
        return agreed([each for each in candidates if each.path == path] or candidates)

    def _imported_as(self, path: str, name: str) -> str | None:
        links = self.table(path).links.get((FILE, ""), ())
        sources = [link.route.source for link in links if link.route]
        if name in _BUILTINS and not any(name in source for source in sources):
            return None
        for source in sorted(sources, key=lambda source: name not in source):
            package = self._package(path, source)
            if isinstance(package, Namespace):
                files = self._files(package.path, with_tests=False)
                declared = (self.table(file).module.package for file in files)
                names = [next((each for each in declared if each != "main"), None)]
            else:
                names = [source.rpartition("/")[2], *_USUAL_NAME.findall(source[-100:])]
            if name in names:
                return source
        return None

    def _package(self, path: str, source: str) -> Target:
        key = (os.path.dirname(path), source)
        return self.remembered(key, lambda: self._find_package(path, source))

    def _find_package(self, path: str, source: str) -> Target:
        folder = os.path.dirname(path)
        if source.startswith("."):
            return Namespace(os.path.normpath(os.path.join(folder, source)))
        own = package_folders(self._modules.used_in(folder), source)
        for fitting in (own, package_folders(self._modules.everywhere, source)):
            if present := [each for each in fitting if self.catalog.sources_in(each[1])]:
                return agreed(Namespace(home) for size, home in present if size == max(present)[0])
        namesakes = self.catalog.folders_named(source.rpartition("/")[2])
        for above in self.folders_above(path):
            if (vendored := os.path.join(above, "vendor", source)) in namesakes:
                return Namespace(vendored)
        manifests = self.manifests.above(folder, "go.mod")
        if manifests and self._modules.name(manifests[0]) == "std":
            standard = os.path.join(os.path.dirname(manifests[0]), source)
            return Namespace(standard) if standard in namesakes else Outcome.EXTERNAL
        return Outcome.UNKNOWN if own or (namesakes and not manifests) else Outcome.EXTERNAL

    def in_namespace(self, namespace: Namespace, name: str, following: Next) -> Target:
        return agreed(self._members(namespace.path, None, False).get(name, ()))

    def _files(self, folder: str, *, with_tests: bool) -> list[str]:
        files = (path for path in self.catalog.sources_in(folder) if path.endswith(".go"))
        return [path for path in files if with_tests or not is_test_file(path)]

    def _list_members(
        self, folder: str, package: str | None, with_tests: bool
    ) -> dict[str, list[Found]]:
        """List a package's members by qualified name, which for a method is `Type.Method`."""
        members: dict[str, list[Found]] = {}
        for path in self._files(folder, with_tests=with_tests):
            module = self.table(path).module
            if module.package == package or (package is None and module.package != "main"):
                for position, each in enumerate(module.definitions):
                    if not each.is_local and each.parent == FILE:
                        members.setdefault(each.qualified_name, []).append(Found(path, position))
        return members

    def imported_files(self, path: str) -> Iterator[str]:
        yield from self._files(os.path.dirname(path), with_tests=is_test_file(path))
        for route in self.table(path).module.imports:
            package = self.bounded(partial(self._package, path, route.source))
            if isinstance(package, Namespace):
                yield from self._files(package.path, with_tests=False)

    def own_member(self, owner: Found, name: str, following: Next) -> Target:
        declared, definition = super().own_member(owner, name, following), self.definition(owner)
        if declared is not Outcome.MISSING:
            return declared
        if not definition.is_local and definition.kind != "interface":
            qualified = f"{definition.name}.{name}"
            method = self._beside(owner.path, qualified)
            if method is Outcome.MISSING:  # a test file may add one
                method = self._beside(owner.path, qualified, with_tests=True)
            if method is not Outcome.MISSING:
                return with_given(method, owner.given)
        if definition.kind == "type":
            return self._underlying_member(owner, name, following)
        return declared

    def _underlying_member(self, owner: Found, name: str, following: Next) -> Target:
        """Find a member that `type B A` takes from A: a field, or an interface's method."""
        underlying = self.value(super().own_member(owner, UNDERLYING, None))
        if not isinstance(underlying, Instance):
            return Outcome.MISSING
        member = self.type_member(underlying.type, name, following)
        is_dropped = (
            isinstance(member, Found)
            and self.owner(member) == underlying.type.bare()
            and self.definition(member).parent == FILE
        )
        return Outcome.MISSING if is_dropped else member

    def inherited(self, owner: Found, name: str, following: Next) -> Target:
        """Find an embedded type's member. Its own beats one that it embeds in turn."""
        bases = [base.type for base in self.bases(owner) if isinstance(base, Instance)]
        own = first_known(self.own_member(base, name, following) for base in bases)
        return super().inherited(owner, name, following) if own is Outcome.MISSING else own

    def owner(self, member: Found) -> Found | None:
        definition = self.definition(member)
        if definition.kind != "method" or definition.parent != FILE:
            return super().owner(member)
        receiver = self._beside(member.path, definition.qualified_name.partition(".")[0])
        return receiver if isinstance(receiver, Found) else None

    def is_structural(self, owner: Found) -> bool:
        definition = self.definition(owner)
        is_inline = definition.name == ANONYMOUS and bool(self.required_methods(owner))
        return is_inline or definition.kind == "interface"

    def outside_ancestors(self, bases: Set[str]) -> Set[str]:
        return bases | _STANDARD_INTERFACES

    def may_override(self, method: Found, base: Found) -> bool:
        """The same parameters, as far as the names of their types tell."""
        mine, theirs = self._parameter_names(method), self._parameter_names(base)
        return len(mine) == len(theirs) and all(
            a == b or not (a and b) for a, b in zip(mine, theirs, strict=True)
        )

    def _parameter_names(self, method: Found) -> list[str]:
        """Name the parameters' types, with aliases followed. Empty where that tells nothing."""
        names = []
        for route in self.table(method.path).module.parameters.get(method.position, ()):
            known = self.follow(method.path, route) if route and route.kind != "generic" else None
            name = known.name if isinstance(known, Outside) else ""
            if isinstance(known, Instance):
                name = self.definition(known.type).name
            names.append(_SAME_TYPE.get(name, name))
        return names

    def outside_member(self, owner: Outside, name: str, following: Next) -> Target:
        if owner.name in (LIST, MAP):
            return Outcome.UNKNOWN  # a key in its literal, which is no field
        if owner.arguments:
            return super().outside_member(owner, name, following)
        return OutsideMember(owner.name, _FOREIGN)

    def outside_result(self, path: str, route: Route, name: str, step: Step) -> Target:
        """Type an outside call's result, which for a generic one may be a type of ours."""
        source = route.source or (route.steps and self._imported_as(path, route.steps[0])) or ""
        is_standard = "." not in source.partition("/")[0]
        is_plain = source not in _GENERIC_PACKAGES if is_standard else name.startswith("New")
        return _FOREIGN if source and is_plain else Outcome.UNKNOWN

    def on_outside(self, value: Outside, step: Step) -> Target:
        is_known = value.arguments or self.library.knows(value.name) or value.name == FUNCTION
        return super().on_outside(value, step) if is_known else _FOREIGN

    def apply(self, target: Target, step: Step, arguments: Sequence[Target]) -> Target:
        if step.operation == "index" and isinstance(function := self.value(target), Found):
            return function  # `Map[int]`, whose brackets hold a type
        return super().apply(target, step, arguments)
