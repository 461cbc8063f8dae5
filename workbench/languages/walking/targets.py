"""Where a route, or a part of one, leads."""

from collections.abc import Iterable
from enum import Enum, auto

import msgspec

from workbench.languages.facts import FILE
from workbench.languages.routes import MAX_PARTS

MAX_NESTED_TARGETS = 200

SELF = "(self)"
"""Among what a member is given: the value that it was looked up on."""


class Outcome(Enum):
    EXTERNAL = auto()
    UNKNOWN = auto()
    MISSING = auto()
    """Certainly not here, so the search may go on elsewhere."""


class Found(msgspec.Struct, frozen=True, gc=False):
    """A definition or a field."""

    path: str
    position: int
    given: "Given" = ()

    def bare(self) -> "Found":
        return Found(self.path, self.position) if self.given else self

    def with_given(self, more: "Given") -> "Found":
        return Found(self.path, self.position, (*more, *self.given))


class Overloads(msgspec.Struct, frozen=True, gc=False):
    """Functions of one name, among which the arguments choose."""

    candidates: tuple[Found, ...]


class Namespace(msgspec.Struct, frozen=True, gc=False):
    """A file, a folder, or a module within a file."""

    path: str
    anchor: int = FILE


class Instance(msgspec.Struct, frozen=True, gc=False):
    type: Found


class Outside(msgspec.Struct, frozen=True, gc=False):
    """An instance of a type that is not in the index."""

    name: str
    arguments: "tuple[Target, ...]" = ()

    def argument(self, number: int) -> "Target":
        return self.arguments[number] if number < len(self.arguments) else Outcome.UNKNOWN


class OutsideMember(msgspec.Struct, frozen=True, gc=False):
    owner: str
    value: "Target" = Outcome.UNKNOWN


class Either(msgspec.Struct, frozen=True, gc=False):
    parts: "tuple[Target, ...]"


class Both(msgspec.Struct, frozen=True, gc=False):
    parts: "tuple[Target, ...]"


Target = (
    Found | Overloads | Namespace | Instance | Outside | OutsideMember | Either | Both | Outcome
)
Given = tuple[tuple[str, Target], ...]
"""What type parameters stand for, by name. The first entry of a name counts."""


def given_for(name: str, given: Given) -> Target | None:
    return next((target for key, target in given if key == name), None)


def if_small(target: Target) -> Target:
    """Keep a target for nesting only if it is small, or sizes would double at each level."""
    if _is_small(target):
        return target
    target = _without_given(target)
    return target if _is_small(target) else Outcome.UNKNOWN


def _without_given(target: Target) -> Target:
    """Strip a type's arguments, without which its members are found."""
    match target:
        case Instance():
            return Instance(target.type.bare())
        case Outside():
            return Outside(target.name, tuple(map(_without_given, target.arguments)))
        case Either():
            return one_of(map(_without_given, target.parts))
        case Both():
            return Both(tuple(map(_without_given, target.parts)))
    return target


def _is_small(target: Target) -> bool:
    pending = [target]
    for each in pending:
        found = each.type if isinstance(each, Instance) else each
        if isinstance(found, Found):
            pending += [value for _, value in found.given]
        elif isinstance(each, Outside):
            pending += each.arguments
        elif isinstance(each, Either | Both):
            pending += each.parts
        elif isinstance(each, Overloads):
            pending += each.candidates
        if len(pending) > MAX_NESTED_TARGETS:
            return False
    return True


def agreed(targets: Iterable[Target]) -> Target:
    """The one answer of several sources, leaving aside those that have none."""
    distinct: dict[Target, Target] = {}
    for target in targets:
        if target is not Outcome.MISSING:
            distinct.setdefault(target.bare() if isinstance(target, Found) else target, target)
    if len(distinct) > 1:
        return Outcome.UNKNOWN
    return next(iter(distinct.values()), Outcome.MISSING)


def one_of(targets: Iterable[Target]) -> Target:
    """A value that may be any of these. One unknown alternative makes the whole unknown."""
    distinct: dict[Target, None] = {}
    for target in targets:
        if target is Outcome.UNKNOWN or len(distinct) > MAX_PARTS:
            return Outcome.UNKNOWN
        if target is not Outcome.MISSING:
            distinct |= dict.fromkeys(target.parts if isinstance(target, Either) else [target])
    return Either(tuple(distinct)) if len(distinct) > 1 else next(iter(distinct), Outcome.MISSING)


def one_of_known(targets: Iterable[Target]) -> Target:
    return certain(one_of(target for target in targets if target is not Outcome.UNKNOWN))


def first_known(targets: Iterable[Target]) -> Target:
    """Pick a known target for a value that is all of these at once."""
    best: Target = Outcome.MISSING
    for target in targets:
        if not isinstance(target, Outcome | OutsideMember):
            return target
        if best is Outcome.MISSING or target is Outcome.UNKNOWN:
            best = target
    return best


def certain(target: Target) -> Target:
    """Turn "missing" into "unknown", for a name that ought to be there."""
    return Outcome.UNKNOWN if target is Outcome.MISSING else target
