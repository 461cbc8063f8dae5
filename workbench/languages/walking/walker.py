"""Following a route to its end. A language says where names start, and what is special in it."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import ClassVar

from workbench.languages.facts import FILE
from workbench.languages.routes import CALL, FUNCTION, REST, TUPLE, Route, Step
from workbench.languages.walking.inference import inferred
from workbench.languages.walking.members import (
    HOLDER_KINDS,
    TYPE_KINDS,
    Members,
    Next,
    is_operation,
    looked_up_on,
)
from workbench.languages.walking.targets import (
    SELF,
    Both,
    Either,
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
    first_known,
    given_for,
    if_small,
    one_of,
    one_of_known,
)


class Walker(Members):
    special_methods: ClassVar[Mapping[str, Sequence[str | Step]]] = {}
    """By operation: the steps that carry it out on an instance of one of the project's types."""

    @abstractmethod
    def named(self, path: str, route: Route, end: Next) -> Target:
        """Where the plain names of a `scope`, `import` or `fixture` route lead."""

    @abstractmethod
    def imported_files(self, path: str) -> Iterable[str]: ...

    def owner(self, member: Found) -> Found | None:
        """The type that a member belongs to."""
        table = self.table(member.path)
        position = table.owner(member.position)
        if member.position in table.module.owners:
            return Found(member.path, position)
        if position == FILE or table.definition(position).kind not in TYPE_KINDS:
            return None
        return None if self.definition(member).is_local else Found(member.path, position)

    def supertypes(self, owner: Found) -> Iterable[Target]:
        return self.bases(owner)

    def outside_ancestors(self, bases: Set[str]) -> Set[str]:
        """The outside types that a value may be seen as, when its type has these outside bases."""
        return bases

    def deriving(self, path: str) -> Iterator[Found]:
        """The types to which a file gives supertypes."""
        return (Found(path, position) for position in self.table(path).module.bases)

    def is_base_guessed(self, heir: Found, base: Found) -> bool:
        """Whether the name by which a type gives its base may mean another type."""
        return False

    def is_structural(self, owner: Found) -> bool:
        """Whether other types fit this one by having its methods, without saying so."""
        return False

    def required_methods(self, owner: Found) -> Sequence[str]:
        table = self.table(owner.path)
        return [
            name
            for (position, name), members in table.defined.items()
            if position == owner.position
            and (member := table.definition(members[0])).kind == "method"
            and f"{name}?" not in member.signature
        ]

    def fits_by_methods(self, candidate: Found) -> bool:
        """Whether a type is taken for a subtype of those whose required methods it has."""
        return True

    def may_override(self, method: Found, base: Found) -> bool:
        return True

    def may_fit(self, method: Found, base: Found) -> bool:
        """Whether a method may override another, where no declaration says that it does."""
        return self.may_override(method, base)

    def is_meant_as(self, candidate: Found, interface: Found) -> bool:
        """Whether a type that has an interface's methods has them by more than chance."""
        return True

    def declared_members(self, owner: Found, name: str) -> Target:
        """Those of a type itself, for comparing it with its supertypes."""
        return self.own_member(owner, name, CALL)

    def outside_type(self, name: str, arguments: Sequence[Target]) -> Target:
        return Outside(name, tuple(arguments))

    def outside_result(self, path: str, route: Route, name: str, step: Step) -> Target:
        """The result of calling something that is not in the index."""
        return Outcome.UNKNOWN

    def choose(self, overloads: Overloads, call: Step, arguments: Sequence[Target]) -> Target:
        """The overload that a call means: the implementation, where they share one."""
        bodies = (each for each in overloads.candidates if not self.definition(each).is_signature)
        return next(bodies, overloads.candidates[0])

    def callee(self, path: str, route: Route) -> Target:
        """What a call site names."""
        return self._last_named(path, route, CALL)

    def referent(self, path: str, route: Route, end: Next = None) -> Target:
        """What a use names. Its route may end with a step that tells how the name is used."""
        if route.then and is_operation(route.then[-1], "call", "instance", "keyword"):
            end, route = route.then[-1], route.without_last()
        return self._last_named(path, route, end)

    def _last_named(self, path: str, route: Route, end: Next) -> Target:
        target = self.follow(path, route, (), end)
        parts = target.parts if isinstance(target, Either) else (target,)
        if all(isinstance(part, OutsideMember) for part in parts):
            return parts[0]
        call = end if isinstance(end, Step) and end.operation == "call" else CALL
        return agreed(
            self.choose(part, call, self._parts(path, call, ()))
            if isinstance(part, Overloads)
            else part
            for part in parts
        )

    def follow(self, path: str, route: Route | None, given: Given = (), end: Next = None) -> Target:
        if route is None:
            return Outcome.UNKNOWN
        self.count_step()
        steps = route.then
        target = self._start(path, route, given, steps[0] if steps else end)
        name = route.steps[-1] if route.steps else route.source.rpartition(".")[2]
        for number, step in enumerate(steps, 1):
            if target is Outcome.UNKNOWN:
                break
            if isinstance(step, str):
                name = step
                target = self.member(target, step, steps[number] if number < len(steps) else end)
            elif step.operation == "instance":
                target = self.instance(target, self._parts(path, step, given), given, name)
            elif step.operation in ("call", "new") and self.value(target) is Outcome.EXTERNAL:
                target = self.outside_result(path, route, name, step)
            else:
                target = self.apply(target, step, self._parts(path, step, given))
        return target

    def _parts(self, path: str, holder: Route | Step, given: Given) -> list[Target]:
        return [if_small(self.value(self.follow(path, part, given))) for part in holder.parts]

    def _start(self, path: str, route: Route, given: Given, end: Next) -> Target:
        names = route.steps
        target: Target = Outcome.UNKNOWN
        match route.kind:
            case "scope" | "import" | "fixture":
                return self.named(path, route, end)
            case "definition":
                target = Found(path, route.anchor, given)
            case "self":
                target = given_for(SELF, given) or self.receiver(path, route.anchor)
            case "super" if names:
                receiver = given_for(SELF, given) or self.receiver(path, route.anchor)
                following = names[1] if len(names) > 1 else end
                member = self.inherited(Found(path, route.anchor), names[0], following)
                target, names = certain(looked_up_on(receiver, member)), names[1:]
            case "builtin":
                target = Outside(route.source, tuple(self._parts(path, route, given)))
            case "generic":
                target = given_for(route.source, given) or Outcome.UNKNOWN
                if target is Outcome.UNKNOWN and route.parts:
                    target = self.follow(path, route.parts[0], given)
            case "either":
                target = one_of(self._parts(path, route, given))
            case "both":
                parts = self._parts(path, route, given)
                flat = (each.parts if isinstance(each, Both) else (each,) for each in parts)
                target = Both(tuple(part for each in flat for part in each))
        return self.along(target, names, end)

    def receiver(self, path: str, anchor: int) -> Target:
        return Instance(Found(path, anchor))

    def instance(
        self, target: Target, arguments: Sequence[Target], given: Given, name: str
    ) -> Target:
        """A value of the type that a name means."""
        if target is Outcome.EXTERNAL:
            return self.outside_type(name, arguments)
        if isinstance(target, Namespace | Overloads | OutsideMember):
            return Outcome.UNKNOWN
        if not isinstance(target, Found):
            return certain(target)
        kind = self.definition(target).kind
        typed = self._given_types(target, arguments)
        route = self.table(target.path).module.values.get(target.position)
        if kind in HOLDER_KINDS:
            # A variable stands for a type here, which may be a type parameter.
            def held() -> Target:
                return self.instance(self.follow(target.path, route, given), arguments, given, name)

            return self.remembered(("held", target, tuple(arguments), given), held)
        if kind == "type" and route:
            return self.remembered(
                ("alias", typed), lambda: self.follow(typed.path, route, typed.given)
            )
        return Instance(typed) if kind in TYPE_KINDS else Outcome.UNKNOWN

    def _given_types(self, found: Found, arguments: Sequence[Target]) -> Found:
        names = self.table(found.path).module.generics.get(found.position, ())
        if not names:
            return Found(found.path, found.position, tuple(g for g in found.given if g[0] != SELF))
        known = tuple(g for g in zip(names, arguments, strict=False) if g[1] is not Outcome.UNKNOWN)
        return Found(found.path, found.position, known)

    def apply(self, target: Target, step: Step, arguments: Sequence[Target]) -> Target:
        self.count_step()
        operation = step.operation
        match target := self.value(target):
            case _ if operation == "value":
                return target
            case Either():
                each = (self.apply(part, step, arguments) for part in target.parts)
                # A callback can only be given for the alternatives that are functions.
                return one_of_known(each) if operation == "parameter" else one_of(each)
            case Both():
                return first_known(self.apply(part, step, arguments) for part in target.parts)
            case Overloads():
                return self.on_overloads(target, step, arguments)
            case Found():
                return self._on_definition(target, step, arguments)
            case Outside():
                return self.on_outside(target, step)
            case Instance():
                return self.on_instance(target, step, arguments)
        return target if target is Outcome.MISSING or operation == "given" else Outcome.UNKNOWN

    def on_overloads(self, overloads: Overloads, step: Step, arguments: Sequence[Target]) -> Target:
        if step.operation == "call":
            return self.apply(self.choose(overloads, step, arguments), step, arguments)
        each = [self._on_definition(found, step, arguments) for found in overloads.candidates]
        if step.operation == "given":
            return Overloads(tuple(found for found in each if isinstance(found, Found)))
        return one_of_known(each)

    def _on_definition(self, found: Found, step: Step, arguments: Sequence[Target]) -> Target:
        module = self.table(found.path).module
        generics = module.generics.get(found.position, ())
        is_type = self.definition(found).kind in TYPE_KINDS
        match step.operation:
            case "given":
                return found.with_given(tuple(zip(generics, arguments, strict=False)))
            case "call" | "new" if is_type:
                types = [given_for(name, found.given) or Outcome.UNKNOWN for name in generics]
                return self.instance(found, types, (), "")
            case "call":
                return self.result(found, arguments)
            case "parameter":
                routes = module.parameters.get(found.position, ())[: step.number + 1]
                last = self.follow(found.path, routes[-1], found.given) if routes else None
                return self._parameter(last, step.number + 1 - len(routes))
        return Outcome.UNKNOWN

    def _parameter(self, declared: Target | None, places_after: int) -> Target:
        """The type of an argument that stands some places after a parameter."""
        if isinstance(declared, Outside) and declared.name == REST:
            return self.apply(declared.argument(0), Step("index", places_after), ())
        return declared if declared and not places_after else Outcome.UNKNOWN

    def result(self, function: Found, arguments: Sequence[Target]) -> Target:
        module = self.table(function.path).module
        route = module.values.get(function.position)
        if names := module.generics.get(function.position):
            parameters = module.parameters.get(function.position, ())
            function = function.with_given(inferred(self, names, parameters, arguments))
        return self.remembered(
            ("result", function), lambda: self.follow(function.path, route, function.given)
        )

    def on_outside(self, value: Outside, step: Step) -> Target:
        operation = step.operation
        if value.name == FUNCTION and operation in ("call", "new"):
            return value.argument(0)
        if value.name == FUNCTION and operation == "parameter":
            types = value.arguments[1 : step.number + 2]
            return self._parameter(types[-1] if types else None, step.number + 1 - len(types))
        if value.name == TUPLE and operation in ("item", "index") and step.number >= 0:
            return value.argument(step.number)
        if value.name == TUPLE and operation in ("element", "index"):
            return certain(one_of(value.arguments))
        if self.library.member(value.name, f"({operation})"):
            applied = self.from_library(value, f"({operation})")
            return self.apply(applied, step, ()) if operation == "parameter" else applied
        if operation == "item":
            return self.from_library(value, "(element)")
        return value if operation in ("await", "given") else Outcome.UNKNOWN

    def on_instance(self, value: Instance, step: Step, arguments: Sequence[Target]) -> Target:
        if step.operation == "class":
            return value.type
        if step.operation in ("await", "given"):
            return value
        steps = self.special_methods.get(step.operation)
        if steps is None:
            return Outcome.UNKNOWN

        def carry_out() -> Target:
            target: Target = value
            for each, following in zip(steps, (*steps[1:], None), strict=True):
                if isinstance(each, str):
                    target = certain(self.member(target, each, following))
                else:
                    target = self.apply(
                        target, step if each.operation == step.operation else each, arguments
                    )
            return target

        return self.remembered(("special", value, step.operation, step.number), carry_out)
