"""Python: names in modules, star imports, builtins and pytest's fixtures."""

import builtins
import collections.abc
import os
import re
import typing
from collections.abc import Iterator
from functools import partial
from itertools import chain

from workbench.languages.catalog import Catalog
from workbench.languages.facts import FILE, FIXTURE
from workbench.languages.python import django_models
from workbench.languages.python.keywords import keyword_target
from workbench.languages.python.modules import PythonModules
from workbench.languages.routes import CALL, ELEMENT, FUNCTION, NOTHING, Route, Step, builtin
from workbench.languages.walking.library import FIRST, ITSELF, SECOND, Library, pair, returns
from workbench.languages.walking.members import Next, is_operation
from workbench.languages.walking.targets import (
    Found,
    Instance,
    Namespace,
    Outcome,
    Outside,
    Target,
    agreed,
    certain,
)
from workbench.languages.walking.walker import Walker

_BUILTINS = frozenset(name for name in dir(builtins) if name != "_")
_EMPTY_BASES = frozenset({"object", "Generic", "Protocol", "ABC"})
# Any class may stand in for these, so their members may be the project's.
_PROTOCOLS = frozenset({*typing.__all__, *collections.abc.__all__, "PathLike", "Buffer"}) - {
    "List",
    "Dict",
    "Set",
    "FrozenSet",
    "Tuple",
    "Pattern",
    "Match",
}
_GENERATORS = "Iterator Generator AsyncIterator AsyncGenerator"
# A proxy, a mock or a descriptor, such as a model's `ForeignKey`, gives something else than itself.
_STAND_INS = ("Proxy", "Mock", "Type", "Namespace", "Object", "Field", "Key", "Column", "Property")
_CLASS_NAME = re.compile(r"[A-Z]\w*[a-z]\w*")

_LIBRARY = Library(
    {
        f"{_GENERATORS} Iterable AsyncIterable Collection Reversible ValuesView KeysView": {
            "(element)": FIRST
        },
        # As `contextmanager` makes of a generator.
        f"{_GENERATORS} ContextManager AsyncContextManager "
        "AbstractContextManager AbstractAsyncContextManager": {"(enter) (async-enter)": FIRST},
        "list List Sequence MutableSequence tuple Tuple set Set "
        "frozenset FrozenSet AbstractSet MutableSet deque Deque": {
            "(element) (index)": FIRST,
            "pop popleft": returns(FIRST),
            "copy": returns(ITSELF),
        },
        "dict Dict Mapping MutableMapping defaultdict DefaultDict "
        "OrderedDict WeakValueDictionary WeakKeyDictionary": {
            "(element)": FIRST,
            "(index)": SECOND,
            "get pop setdefault": returns(SECOND),
            "keys": returns(builtin("Iterable", FIRST)),
            "values": returns(builtin("Iterable", SECOND)),
            "items": returns(builtin("Iterable", pair(FIRST, SECOND))),
            "copy": returns(ITSELF),
        },
        "Generator AsyncGenerator": {"(sent)": SECOND},
        # As pytest's `raises` and unittest's `assertRaises` give it.
        "ExceptionInfo": {"value exception": FIRST},
        "Awaitable Task Future": {"(await)": FIRST, "result": returns(FIRST)},
        "Queue SimpleQueue ContextVar": {"get get_nowait": returns(FIRST)},
        "ref ReferenceType": {"(call)": FIRST},
        django_models.QUERY: django_models.QUERY_MEMBERS,
        "str": {
            "strip lstrip rstrip lower upper format join "
            "replace removeprefix removesuffix": returns(ITSELF),
            "split rsplit splitlines": returns(builtin("list", ITSELF)),
        },
    }
)


class PythonWalker(Walker):
    library = _LIBRARY
    bases_are_ordered = True
    special_methods = {
        "call": ("__call__", CALL),
        "index": ("__getitem__", CALL),
        "element": ("__iter__", CALL, ELEMENT),
        "item": ("__iter__", CALL, ELEMENT),
        "enter": ("__enter__", CALL),
        "async-enter": ("__aenter__", CALL),
    }

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self._modules = PythonModules(self)

    def named(self, path: str, route: Route, end: Next) -> Target:
        if route.kind == "scope":
            return self.along(self._global(path, route.steps[0]), route.steps[1:], end)
        if route.kind == "fixture":
            return self.along(self._fixture_value(path, route), route.steps, end)
        if route.source.startswith(django_models.APP):
            label = route.source.removeprefix(django_models.APP)
            return django_models.model_named(self, path, label, route.steps[0])
        return self.along(self._modules.find(os.path.dirname(path), route.source), route.steps, end)

    def imported_files(self, path: str) -> Iterator[str]:
        """List the imported files, and the `__init__.py` of each package above them."""
        folder = os.path.dirname(path)
        for route in self.table(path).module.imports:
            dots = "." * (len(route.source) - len(route.source.lstrip(".")))
            names = [*filter(None, route.source.split(".")), *route.steps]
            for length in range(0 if dots else 1, len(names) + 1):
                source = dots + ".".join(names[:length])
                module = self.bounded(partial(self._modules.find, folder, source))
                if isinstance(module, Namespace) and self.catalog.has_source(module.path):
                    yield module.path

    def member(self, target: Target, name: str, following: Next) -> Target:
        if is_operation(following, "keyword"):
            return keyword_target(self, self.value(target), name)
        member = super().member(target, name, following)
        is_implied = member is Outcome.UNKNOWN and name.endswith("_set")
        if is_implied and isinstance(holder := self.value(target), Instance):
            return django_models.related_manager(self, holder.type, name)
        return member

    def static_member(self, owner: Found, name: str, following: Next) -> Target:
        member = super().static_member(owner, name, following)
        is_implied = name == "objects" and member is Outcome.UNKNOWN
        return django_models.default_manager(self, owner) if is_implied else member

    def is_empty_base(self, route: Route) -> bool:
        return bool(route.steps and route.steps[-1] in _EMPTY_BASES)

    def is_structural(self, owner: Found) -> bool:
        bases = self.table(owner.path).module.bases.get(owner.position, ())
        return any(route and route.steps[-1:] == ("Protocol",) for route in bases)

    def may_have(self, outside_type: str, name: str) -> bool:
        builtin_type = getattr(
            builtins, outside_type, getattr(builtins, outside_type.lower(), None)
        )
        known = builtin_type or getattr(collections.abc, outside_type, None)
        return not isinstance(known, type) or hasattr(known, name)

    def outside_member(self, owner: Outside, name: str, following: Next) -> Target:
        member = super().outside_member(owner, name, following)
        if not self.may_have(owner.name, name):
            return Outcome.MISSING
        may_be_ours = owner.name in _PROTOCOLS or owner.name in (FUNCTION, django_models.QUERY)
        return self.value(member) if may_be_ours else member

    def outside_result(self, path: str, route: Route, name: str, step: Step) -> Target:
        is_builtin = name != "object" and isinstance(getattr(builtins, name, None), type)
        is_class = is_builtin or self.library.knows(name) or _CLASS_NAME.fullmatch(name)
        return Outside(name) if is_class and not name.endswith(_STAND_INS) else Outcome.UNKNOWN

    def on_outside(self, value: Outside, step: Step) -> Target:
        if value.name == "Coroutine" and step.operation == "await":
            return value.argument(2)
        return super().on_outside(value, step)

    def own_member(self, owner: Found, name: str, following: Next) -> Target:
        """Find a class's own member. A field that it only assigns again is still its base's."""
        own = super().own_member(owner, name, following)
        if self.is_a(own, "field"):
            route = self.table(own.path).module.values.get(own.position)
            if route is None or route == NOTHING:
                base = self.inherited(owner, name, following)
                is_property = isinstance(base, Found) and self.definition(base).role == "property"
                if is_property or self.is_a(base, "field"):
                    return base
        return own

    def declared_members(self, owner: Found, name: str) -> Target:
        """List members, with a field that is only assigned again, which a rename must take."""
        return super().own_member(owner, name, CALL)

    def _fixture_value(self, path: str, route: Route) -> Target:
        def find() -> Target:
            fixture = self._fixture(Found(path, route.anchor), route.source)
            if not isinstance(fixture, Found):
                return Outcome.UNKNOWN
            value = self.result(fixture, ())
            is_yielded = isinstance(value, Outside) and value.name in _GENERATORS.split()
            return self.apply(value, ELEMENT, ()) if is_yielded else value

        return self.remembered(("fixture", path, route.anchor, route.source), find)

    def _fixture(self, user: Found, name: str) -> Target:
        """The nearest: in the class, the module, or a conftest.py. One may extend its namesake."""
        owner = self.owner(user)
        conftests = (
            os.path.join(folder, "conftest.py") for folder in self.folders_above(user.path)
        )
        files = (each for each in (user.path, *conftests) if self.catalog.has_source(each))
        in_class = [self.type_member(owner, name, None)] if owner else []
        for found in chain(in_class, (self._fixture_in(file, name) for file in files)):
            is_fixture = isinstance(found, Found) and self.definition(found).role == "fixture"
            if is_fixture and isinstance(found, Found) and found.bare() != user:
                return found
        return Outcome.UNKNOWN

    def _fixture_in(self, path: str, name: str) -> Target:
        renamed = self.table(path).links.get((FILE, FIXTURE + name))
        return self.follow(path, renamed[0].route) if renamed else self._bound_in(path, name)

    def _global(self, path: str, name: str) -> Target:
        target = self._bound_in(path, name)
        if name in _BUILTINS:
            if target is Outcome.MISSING:
                return Outcome.EXTERNAL
            # In `input = input()` the call comes first.
            if self.is_a(target, "variable"):
                return Outcome.UNKNOWN
        return certain(target)

    def in_namespace(self, namespace: Namespace, name: str, following: Next) -> Target:
        is_file = self.catalog.has_source(namespace.path)
        bound = self._bound_in(namespace.path, name) if is_file else Outcome.MISSING
        is_open = bound is Outcome.UNKNOWN and not self._binds_by_name(namespace.path, name)
        if is_open or bound is Outcome.MISSING:
            return self._modules.submodule(namespace, name)
        return bound

    def _binds_by_name(self, path: str, name: str) -> bool:
        table = self.table(path)
        return (FILE, name) in table.defined or (FILE, name) in table.links

    def _bound_in(self, path: str, name: str) -> Target:
        def find() -> Target:
            if self._binds_by_name(path, name):
                own = self.among(path, self.table(path).defined.get((FILE, name), ()))
                return agreed([own, *self.linked(path, FILE, name)])
            return agreed(self._starred(module, name) for module in self.linked(path, FILE, "*"))

        return self.remembered(("name", path, name), find)

    def _starred(self, module: Target, name: str) -> Target:
        if not isinstance(module, Namespace):
            # A builtin is outside the index whether or not an outside module replaces it.
            is_outside = module is Outcome.EXTERNAL and name in _BUILTINS
            return Outcome.MISSING if is_outside else Outcome.UNKNOWN
        if not self.catalog.has_source(module.path):
            return Outcome.MISSING
        public = self.table(module.path).module.public
        if public is not None:
            return self.member(module, name, None) if name in public else Outcome.MISSING
        target = self._bound_in(module.path, name)
        is_private = name.startswith("_") and target is not Outcome.MISSING
        return Outcome.UNKNOWN if is_private else target
