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
from workbench.languages.routes import FUNCTION, LIST, Route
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
    routes: Sequence[Route | None]

    @property
    def is_variadic(self) -> bool:
        return any(route and route.source == VARIADIC for route in self.routes[-1:])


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
                best = (each for each in sure if self._is_most_specific(each, possible))
                return next(best, Outcome.UNKNOWN)
            if sure:
                break
        return next(iter(possible)) if len(possible) == 1 else Outcome.UNKNOWN

    def _is_most_specific(self, method: Found, possible: dict[Found, list[Target]]) -> bool:
        others = (types for each, types in possible.items() if each != method)
        return all(self._all_fit(possible[method], types) == Fit.YES for types in others)

    def signature(self, method: Found) -> Signature:
        module = self._walker.table(method.path).module
        routes = module.parameters.get(method.position, ())
        return Signature(method, [self._erased(method, route) for route in routes], routes)

    def _erased(self, method: Found, route: Route | None) -> Target:
        if route and route.kind == "builtin" and route.source in (LIST, VARIADIC):
            return Outside(LIST, (self._erased(method, route.parts[0]),))
        target = self._walker.follow(method.path, route, method.given)
        if route and route.kind == "generic" and target is Outcome.UNKNOWN:
            return Outside("Object")
        return target.parts[0] if isinstance(target, Both) else target

    def _distinct(self, signatures: list[Signature]) -> list[Signature]:
        """Drop the overloads that an earlier one overrides."""
        kept: list[Signature] = []
        for each in signatures:
            owner = self._walker.owner
            others = (other for other in kept if owner(other.method) != owner(each.method))
            if not any(self.overrides(other, each) for other in others):
                kept.append(each)
        return kept

    def overrides(self, method: Signature, base: Signature) -> bool:
        given = base.method.given
        pairs = zip(method.parameters, base.parameters, base.routes, strict=True)
        return len(method.parameters) == len(base.parameters) and all(
            self._name(mine) == self._name(theirs)
            or (route and route.kind == "generic" and given_for(route.source, given) is None)
            for mine, theirs, route in pairs
        )

    def _name(self, value: Target) -> str | None:
        if isinstance(value, Outside):
            return f"{self._name(value.argument(0))}[]" if value.name == LIST else value.name
        if not isinstance(value, Instance):
            return None
        name, path = self._walker.definition(value.type).name, value.type.path
        # Where the JDK itself is indexed, its types must still match those of our tables.
        package = self._walker.table(path).module.package
        is_standard = name in SUPERTYPES and package.startswith("java.")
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
            if isinstance(parameter, Instance):
                is_interface = self._walker.is_a(parameter.type, "interface")
                return Fit.MAYBE if is_interface and wanted not in FINAL else Fit.NO
            is_class = wanted in FINAL or wanted == "Object" or wanted.endswith("]")
            return Fit.NO if is_class else Fit.MAYBE
        if given in ("null", wanted) or wanted == "Object":
            return Fit.YES
        are_arrays = given.endswith("]") and wanted.endswith("]")
        if are_arrays and isinstance(argument, Outside) and isinstance(parameter, Outside):
            if (given[:-2] in BOXES or wanted[:-2] in BOXES) and "None" not in given:
                return Fit.NO
            return self._fit(argument.argument(0), parameter.argument(0))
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
                is_unlike = is_thrown and not (name or "").endswith(_THROWN)
                is_ruled_out = is_ours or is_listed or is_unlike or wanted in FINAL
                is_open |= name is None or not is_ruled_out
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
_THROWN = ("Exception", "Error", "Failure")
_WIDER = {name: WIDENING[number:] for number, name in enumerate(WIDENING)} | {"char": WIDENING[2:]}


def _primitive_fit(given: str, wanted: str) -> Fit:
    if wanted not in BOXES:
        boxed = (BOXES[given], "Object", "Serializable", "Comparable", *SUPERTYPES[BOXES[given]])
        return Fit.BOXED if wanted in boxed else Fit.NO
    primitive = _UNBOXED.get(given, given)
    if wanted != primitive and wanted not in _WIDER.get(primitive, ()):
        return Fit.NO
    return Fit.YES if given in BOXES else Fit.BOXED


def _spread(signature: Signature, count: int) -> list[Target]:
    *first, last = signature.parameters
    element = last.argument(0) if isinstance(last, Outside) else Outcome.UNKNOWN
    return [*first, *[element] * (count - len(first))]
