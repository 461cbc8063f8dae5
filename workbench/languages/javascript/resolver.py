"""JavaScript and TypeScript: exports, namespaces, overloads, and the two kinds of name."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from workbench.languages.catalog import Catalog
from workbench.languages.facts import EXPECTED, EXPORTS, FILE, FIRST_FIELD, UNDERLYING, WHOLE
from workbench.languages.javascript.library import (
    GLOBAL_TYPE,
    GLOBALS,
    LIBRARY,
    PRIMITIVE_MEMBERS,
    PRIMITIVES,
)
from workbench.languages.javascript.modules import ScriptModules
from workbench.languages.routes import CALL, INDEX, INSTANCE, NEW, Route, Step
from workbench.languages.walking.explorer import ANONYMOUS
from workbench.languages.walking.members import Next, is_operation, looked_up_on, with_given
from workbench.languages.walking.targets import (
    Both,
    Found,
    Given,
    Instance,
    Namespace,
    Outcome,
    Outside,
    OutsideMember,
    Overloads,
    Target,
    agreed,
    certain,
)
from workbench.languages.walking.walker import Walker

_ONLY_TYPES = ("interface", "type")
_TYPES = (*_ONLY_TYPES, "class", "enum")
_STATIC = re.compile(r"(?:\w+ )?static ")
_NEEDS_NO_ARGUMENT = re.compile(r"\w\?\s*[:,)]|=(?!>)|\.\.\.|\bthis\s*:")
_PATH = "."
"""As what follows a name: another name."""


class ScriptWalker(Walker):
    library = LIBRARY
    special_methods = {
        step.operation: (UNDERLYING, step) for step in (CALL, NEW, INDEX, Step("parameter"))
    }

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self._modules = ScriptModules(self)

    def named(self, path: str, route: Route, end: Next) -> Target:
        if route.kind == "import":
            return self.along(self._module(path, route.source), route.steps, end)
        name, *rest = route.steps
        following = _wanted(rest[0] if rest else end)
        target = self._bound_in(path, route.anchor, name, following)
        if target is Outcome.MISSING:
            is_type = following is INSTANCE and (LIBRARY.knows(name) or GLOBAL_TYPE.fullmatch(name))
            return Outcome.EXTERNAL if is_type or name in GLOBALS else Outcome.UNKNOWN
        return self.along(target, rest, end)

    def _module(self, path: str, source: str) -> Target:
        key = (os.path.dirname(path), source)
        return self.remembered(("module", *key), partial(self._modules.find, *key))

    def imported_files(self, path: str) -> Iterator[str]:
        for route in self.table(path).module.imports:
            module = self.bounded(partial(self._module, path, route.source))
            if isinstance(module, Namespace):
                yield module.path

    def callee(self, path: str, route: Route) -> Target:
        target = self._whole(super().callee(path, route))
        return self.choose(target, CALL, ()) if isinstance(target, Overloads) else target

    def _whole(self, target: Target) -> Target:
        """Find the value that a CommonJS module exports, and so is."""
        if isinstance(target, Namespace):
            return certain(self._export(target.path, WHOLE, None))
        return target

    def apply(self, target: Target, step: Step, arguments: Sequence[Target]) -> Target:
        target = self.value(target)
        if step.operation == "await" and isinstance(target, Namespace | Found):
            return target
        if step.operation in ("call", "new"):
            target = self.value(self._whole(target))
        if step.operation == "new" and self.is_a(target, "function"):
            return Instance(target.bare())
        if step.operation == "parameter" and self.is_a(target, "class"):
            target = self.type_member(target, "constructor", CALL)
        return super().apply(target, step, arguments)

    def instance(
        self, target: Target, arguments: Sequence[Target], given: Given, name: str
    ) -> Target:
        return super().instance(self._whole(target), arguments, given, name)

    def _bound_in(self, path: str, owner: int, name: str, following: Next) -> Target:
        def find() -> Target:
            table = self.table(path)
            own = self._defined(path, table.defined.get((owner, name), ()), following)
            if following is INSTANCE and own is not Outcome.MISSING:
                return own
            return agreed([own, *self.linked(path, owner, name, following)])

        return self.remembered(("name", path, owner, name, following), find)

    def _defined(self, path: str, positions: Sequence[int], following: Next) -> Target:
        """Find a definition, merging interfaces, classes, functions and namespaces by name."""
        definition = self.table(path).definition
        kinds = {p: definition(p).kind for p in positions if not definition(p).is_member}
        if following is INSTANCE and (types := [p for p, kind in kinds.items() if kind in _TYPES]):
            return Found(path, min(types, key=lambda p: kinds[p] != "class"))
        spaces = [Found(path, p) for p, kind in kinds.items() if kind == "module"]
        value = self.among(
            path, [p for p, kind in kinds.items() if kind not in (*_ONLY_TYPES, "module")]
        )
        if spaces and following == _PATH:
            return Both((*spaces, value))
        return spaces[0] if spaces and value is Outcome.MISSING else value

    def static_member(self, owner: Found, name: str, following: Next) -> Target:
        if self.definition(owner).kind == "module":
            return self._bound_in(owner.path, owner.position, name, _wanted(following))
        if name == "prototype":
            return Instance(owner)
        statics = self._members_of(owner, name, is_static=True)
        if statics:
            return looked_up_on(owner, self.among(owner.path, statics))
        return super().static_member(owner, name, following)

    def _members_of(self, owner: Found, name: str, *, is_static: bool) -> list[int]:
        table = self.table(owner.path)
        positions = table.defined.get((owner.position, name), ())
        return [
            p for p in positions if bool(_STATIC.match(table.definition(p).signature)) == is_static
        ]

    def own_member(self, owner: Found, name: str, following: Next) -> Target:
        table = self.table(owner.path)
        for part in self._declarations(owner):
            named = table.defined.get((part.position, name), [])
            positions = self._members_of(part, name, is_static=False) or named
            if self.definition(part).kind == "function":  # only those of its prototype, and fields
                positions = [p for p in positions if p in table.module.owners or p >= FIRST_FIELD]
            if positions:
                return with_given(self.among(owner.path, positions), owner.given)
        return Outcome.MISSING

    def _declarations(self, owner: Found) -> list[Found]:
        table, definition = self.table(owner.path), self.definition(owner)
        if definition.is_local:
            return [owner]
        namesakes = table.defined.get((definition.parent, definition.name), ())
        others = (Found(owner.path, p, owner.given) for p in namesakes if p != owner.position)
        return [owner, *(each for each in others if self.is_a(each, "interface"))]

    def bases(self, owner: Found) -> Iterator[Target]:
        for part in self._declarations(owner):
            yield from map(self.value, super().bases(part))

    def supertypes(self, owner: Found) -> Iterable[Target]:
        """List supertypes. An object's is what is expected of it, not what is spread in."""
        if self.definition(owner).name != ANONYMOUS:
            return self.bases(owner)
        expected = self._expected(owner)
        is_interface = isinstance(expected, Instance) and self.is_structural(expected.type)
        return [expected] if is_interface else ()

    def _expected(self, owner: Found) -> Target:
        return self.value(self.own_member(owner, EXPECTED, None))

    def inherited(self, owner: Found, name: str, following: Next) -> Target:
        """Find an inherited member. A subclass may supply what an outside base lacks."""
        member = super().inherited(owner, name, following)
        return self.value(member) if isinstance(member, OutsideMember) else member

    def is_structural(self, owner: Found) -> bool:
        if self.definition(owner).name != ANONYMOUS:
            return self.definition(owner).kind in _ONLY_TYPES
        # A type that is written inline has signatures, where an object has methods.
        module = self.table(owner.path).module
        own = (p for p, holder in module.owners.items() if holder == owner.position)
        return any(module.definitions[p].is_signature for p in own)

    def fits_by_methods(self, candidate: Found) -> bool:
        return self.definition(candidate).kind not in _ONLY_TYPES

    def may_fit(self, method: Found, base: Found) -> bool:
        """Whether it needs no more arguments than a call through the interface gives."""
        needed, given = (
            len(self.table(each.path).module.parameters.get(each.position, ()))
            for each in (method, base)
        )
        own, wanted = self.definition(method).signature, self.definition(base).signature
        is_open = "..." in wanted or own.count("(") != own.count(")")  # or the signature was cut
        return is_open or needed - len(_NEEDS_NO_ARGUMENT.findall(own)) <= given

    def is_meant_as(self, candidate: Found, interface: Found) -> bool:
        """Whether an object is tied to the project, as any descriptor has `get` and `set`."""
        definition = self.definition(candidate)
        if definition.kind == "class" and definition.name != ANONYMOUS:
            return True
        expected = self._expected(candidate)
        if isinstance(expected, Instance):
            return self.is_structural(expected.type)
        if not isinstance(expected, Outcome):
            return not isinstance(expected, Outside)
        is_imported = (FILE, self.definition(interface).name) in self.table(candidate.path).links
        return is_imported or candidate.path == interface.path

    def may_have(self, outside_type: str, name: str) -> bool:
        return name in PRIMITIVE_MEMBERS if outside_type in PRIMITIVES else True

    def outside_member(self, owner: Outside, name: str, following: Next) -> Target:
        if owner.name == "Record":
            return owner.argument(1)
        if owner.name in ("Object", "Function", "Proxy"):
            return Outcome.UNKNOWN
        return super().outside_member(owner, name, following)

    def outside_result(self, path: str, route: Route, name: str, step: Step) -> Target:
        return Outside(name) if step.operation == "new" else Outcome.UNKNOWN

    def outside_type(self, name: str, arguments: Sequence[Target]) -> Target:
        """Type a library's generic, which like `Mocked<Cart>` may have its argument's members."""
        is_wrapper = not LIBRARY.knows(name) and any(
            not isinstance(each, Outside) for each in arguments
        )
        return Outcome.UNKNOWN if is_wrapper else super().outside_type(name, arguments)

    def on_overloads(self, overloads: Overloads, step: Step, arguments: Sequence[Target]) -> Target:
        """The checker takes the first signature that fits, and we know only how many arguments."""
        signatures = [each for each in overloads.candidates if self.definition(each).is_signature]
        if step.operation != "call":
            return super().on_overloads(Overloads(tuple(signatures)), step, arguments)
        results = [
            self.result(each, arguments) for each in signatures if self._takes(each, step.number)
        ]
        kinds = [each.type.bare() if isinstance(each, Instance) else each for each in results]
        found = self.choose(overloads, step, ())
        has_body = isinstance(found, Found) and found not in signatures
        general = self.apply(found, CALL, ()) if has_body else None
        is_general = isinstance(general, Instance) and kinds[:1] == [general.type.bare()]
        is_settled = len(set(kinds)) == 1 or is_general or (results and step.number == 0)
        return results[0] if is_settled else Outcome.UNKNOWN

    def _takes(self, signature: Found, count: int) -> bool:
        most = len(self.table(signature.path).module.parameters.get(signature.position, ()))
        text = self.definition(signature).signature
        least = most - text.count("?:") - text.count("...")
        return count < 0 or (least <= count and (count <= most or "..." in text))

    def in_namespace(self, namespace: Namespace, name: str, following: Next) -> Target:
        following = _wanted(following)
        exported = self._export(namespace.path, name, following)
        if exported is not Outcome.MISSING:
            return exported
        whole = self._export(namespace.path, WHOLE, _PATH)
        if name == "default":  # of a CommonJS module
            is_missing = whole is Outcome.MISSING
            return namespace if is_missing else self._export(namespace.path, WHOLE, following)
        return self.remembered(
            ("whole", namespace, name, following), lambda: self.member(whole, name, following)
        )

    def _export(self, path: str, name: str, following: Next) -> Target:
        def find() -> Target:
            table = self.table(path)
            if links := table.links.get((EXPORTS, name)):
                return certain(
                    agreed(self.follow(path, link.route, (), following) for link in links)
                )
            if (FILE, "*") in table.links:  # the file was skipped
                return Outcome.UNKNOWN
            if name in ("default", WHOLE):
                return Outcome.MISSING
            modules = self.linked(path, EXPORTS, "*")
            found = agreed(
                self._export(m.path, name, following) for m in modules if isinstance(m, Namespace)
            )
            # Two wildcards cannot both supply a name, so one that is known to settles it.
            is_open = not all(isinstance(module, Namespace) for module in modules)
            return Outcome.UNKNOWN if found is Outcome.MISSING and is_open else found

        return self.remembered(("export", path, name, following), find)


def _wanted(following: Next) -> Next:
    """Tell from what follows a name whether it is a type, a namespace or a value."""
    if isinstance(following, str):
        return _PATH
    return INSTANCE if is_operation(following, "instance") else None
