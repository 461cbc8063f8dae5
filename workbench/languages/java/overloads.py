"""Which of a method's overloads the types of the arguments choose."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from workbench.languages.java.library import (
    ARITHMETIC,
    BOXES,
    FINAL,
    SUPERTYPES,
    VAGUE,
    VARIADIC,
    WIDENING,
)
from workbench.languages.routes import (
    FUNCTION,
    LIST,
    Route,
)
from workbench.languages.walking.targets import (
    Both,
    Either,
    Found,
    Instance,
    Outcome,
    Outside,
    Target,
    given_for,
)
from workbench.languages.walking.walker import Walker


class Fit(IntEnum):
    NO = 0
    MAYBE = 1
    BOXED = 2
    YES = 3


class Signature(NamedTuple):
    method: Found
    parameters: list[Target]
    is_variadic: bool


class OverloadChooser:
    def __init__(self, walker: Walker) -> None:
        self._walker = walker

    def choose(
        self, candidates: Sequence[Found], count: int, arguments: Sequence[Target]
    ) -> Target:
        """Pick an overload as javac does: without boxing, with it, then by variable arity."""
        signatures = self._distinct([self.signature(each) for each in candidates])
        if count < 0:
            return signatures[0].method if len(signatures) == 1 else Outcome.UNKNOWN
        arguments = [*map(plain, arguments), *[Outcome.UNKNOWN] * (count - len(arguments))]
        fixed = [(each, each.parameters) for each in signatures if len(each.parameters) == count]
        spread = [
            (each, _spread(each, count))
            for each in signatures
            if each.is_variadic and len(each.parameters) <= count + 1
        ]
        fits = [
            [(each, types, self._all_fit(arguments, types)) for each, types in phase]
            for phase in (fixed, spread)
        ]
        possible: dict[Found, list[Target]] = {}
        for phase, least in ((fits[0], Fit.YES), (fits[0], Fit.BOXED), (fits[1], Fit.BOXED)):
            sure = [each.method for each, _, fit in phase if fit >= least]
            possible |= {
                each.method: types for each, types, fit in phase if fit >= least or fit == Fit.MAYBE
            }
            if sure and len(possible) > 1:
                best = (
                    each
                    for each in sure
                    if all(
                        self._all_fit(possible[each], other) == Fit.YES
                        for other in possible.values()
                        if other is not possible[each]
                    )
                )
                return next(best, Outcome.UNKNOWN)
            if sure:
                break
        return next(iter(possible)) if len(possible) == 1 else Outcome.UNKNOWN

    def signature(self, method: Found) -> Signature:
        module = self._walker.table(method.path).module
        routes = module.parameters.get(method.position, ())
        types = [self._erased(method, route) for route in routes]
        return Signature(
            method, types, bool(routes and routes[-1] and routes[-1].source == VARIADIC)
        )

    def _erased(self, method: Found, route: Route | None) -> Target:
        if route and route.kind == "builtin" and route.source in (LIST, VARIADIC):
            return Outside(LIST, (self._erased(method, route.parts[0]),))
        target = self._walker.follow(method.path, route, method.given)
        is_open = route and route.kind == "generic" and target is Outcome.UNKNOWN
        return (
            Outside("Object")
            if is_open
            else target.parts[0]
            if isinstance(target, Both)
            else target
        )

    def _distinct(self, signatures: list[Signature]) -> list[Signature]:
        """Drop the overloads that an earlier one overrides."""
        kept: list[Signature] = []
        for each in signatures:
            others = (
                other
                for other in kept
                if self._walker.owner(other.method) != self._walker.owner(each.method)
            )
            if not any(self.overrides(other, each) for other in others):
                kept.append(each)
        return kept

    def overrides(self, method: Signature, base: Signature) -> bool:
        routes = self._walker.table(base.method.path).module.parameters.get(
            base.method.position, ()
        )
        return len(method.parameters) == len(base.parameters) and all(
            self._name(mine) == self._name(theirs)
            or (
                route
                and route.kind == "generic"
                and given_for(route.source, base.method.given) is None
            )
            for mine, theirs, route in zip(method.parameters, base.parameters, routes, strict=True)
        )

    def _name(self, value: Target) -> str | None:
        if isinstance(value, Outside):
            return f"{self._name(value.argument(0))}[]" if value.name == LIST else value.name
        if not isinstance(value, Instance):
            return None
        name, path = self._walker.definition(value.type).name, value.type.path
        # Where the JDK itself is indexed, its types must still match those of our tables.
        is_standard = name in SUPERTYPES and self._walker.table(path).module.package.startswith(
            "java."
        )
        return name if is_standard else f"{path}:{value.type.position}"

    def _all_fit(self, arguments: Sequence[Target], parameters: Sequence[Target]) -> Fit:
        return min(map(self._fit, arguments, parameters), default=Fit.YES)

    def _fit(self, argument: Target, parameter: Target) -> Fit:
        if isinstance(argument, Either):
            fits = {self._fit(plain(part), parameter) for part in argument.parts}
            return Fit.MAYBE if len(fits) > 1 else fits.pop()
        if isinstance(argument, Both):
            return max(self._fit(part, parameter) for part in argument.parts)
        given, wanted = self._name(argument), self._name(parameter)
        if given is None or wanted is None:
            return Fit.MAYBE
        if given in BOXES or wanted in BOXES:
            return _primitive_fit(given, wanted)
        if given == FUNCTION:
            is_class = (
                isinstance(parameter, Instance)
                and self._walker.definition(parameter.type).kind != "interface"
            )
            return (
                Fit.NO
                if is_class or wanted in FINAL or wanted == "Object" or wanted.endswith("]")
                else Fit.MAYBE
            )
        if given in ("null", wanted) or wanted == "Object":
            return Fit.YES
        if (
            given.endswith("]")
            and wanted.endswith("]")
            and isinstance(argument, Outside)
            and isinstance(parameter, Outside)
        ):
            is_primitive = given[:-2] in BOXES or wanted[:-2] in BOXES
            return (
                Fit.NO
                if is_primitive and "None" not in given
                else self._fit(argument.argument(0), parameter.argument(0))
            )
        if given.endswith("]") or wanted.endswith("]"):
            return Fit.YES if wanted in ("Serializable", "Cloneable") else Fit.NO
        return self._reference_fit(argument, wanted, isinstance(parameter, Instance))

    def _reference_fit(self, argument: Target, wanted: str, is_ours: bool) -> Fit:
        pending, seen, is_open = [argument], set(), False
        for each in pending:
            name = self._name(each)
            if name == wanted:
                return Fit.YES
            key = each.type.bare() if isinstance(each, Instance) else name
            if key in seen:
                continue
            seen.add(key)
            if isinstance(each, Instance):
                pending += self._walker.bases(each.type)
            else:
                pending += map(Outside, SUPERTYPES.get(name or "", ()))
                is_listed = name in SUPERTYPES and wanted in SUPERTYPES and wanted not in VAGUE
                is_thrown = wanted.endswith(("Throwable", "Exception"))
                is_unlike = is_thrown and not (name or "").endswith(
                    ("Exception", "Error", "Failure")
                )
                is_open |= name is None or not (
                    is_ours or is_listed or is_unlike or wanted in FINAL
                )
        return Fit.MAYBE if is_open else Fit.NO


def plain(value: Target) -> Target:
    """Work out the type that an operator gives."""
    if not (isinstance(value, Outside) and value.name == ARITHMETIC):
        return value
    names = [each.name if isinstance(each, Outside) else "" for each in map(plain, value.arguments)]
    names = [_UNBOXED.get(name, name) for name in names]
    if "String" in names or "boolean" in names:
        return Outside("String" if "String" in names else "boolean")
    if not all(name in BOXES for name in names):
        return Outcome.UNKNOWN
    return Outside(max(["int", *(name for name in names if name != "char")], key=WIDENING.index))


_UNBOXED = {box: name for name, box in BOXES.items()}


def _primitive_fit(given: str, wanted: str) -> Fit:
    if wanted not in BOXES:
        box = BOXES[given]
        return (
            Fit.BOXED
            if wanted in (box, "Object", "Serializable", "Comparable", *SUPERTYPES[box])
            else Fit.NO
        )
    primitive = _UNBOXED.get(given, given)
    wider = (
        WIDENING[2:]
        if primitive == "char"
        else WIDENING[WIDENING.index(primitive) :]
        if primitive in WIDENING
        else ()
    )
    if wanted != primitive and wanted not in wider:
        return Fit.NO
    return Fit.YES if given in BOXES else Fit.BOXED


def _spread(signature: Signature, count: int) -> list[Target]:
    *first, last = signature.parameters
    element = last.argument(0) if isinstance(last, Outside) else Outcome.UNKNOWN
    return [*first, *[element] * (count - len(first))]
