"""`cfg` conditions: whether one holds, and if not, what stands in its way."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from workbench.proof.census import GapReason

MAX_ATOMS = 10
MAX_DEPTH = 50

_TOKEN = re.compile(r'//.*|(\w+)(?:\s*=\s*("[^"]*"))?|([()])')
_OF_THE_MACHINE = re.compile(
    r"(unix|windows|miri|debug_assertions|overflow_checks|ub_checks|fuzzing|docsrs|doc|doctest"
    r"|clippy|proc_macro|coverage\w*|tarpaulin\w*|(target_\w+|panic|sanitize)(=.*)?)"
)
_ONE_VALUE = re.compile(r"(target_(?:os|arch|env|vendor|endian|pointer_width)|panic)=")
_COMMON_SYSTEMS = ("linux", "macos", "windows")
_NO_SYSTEMS = ("unix", "darwin", "osx", "mac", "win", "win32")


class Condition(NamedTuple):
    name: str
    """all, any, not, or an atom as rustc prints it: `unix`, `feature="std"`."""
    operands: "tuple[Condition, ...] | None" = None

    def holds(self, atoms: Container[str]) -> bool:
        if self.operands is None:
            return self.name == "true" or self.name in atoms
        values = (operand.holds(atoms) for operand in self.operands)
        return any(values) if self.name == "any" else all(values) != (self.name == "not")

    def atoms(self) -> Iterator[str]:
        if self.operands is None and self.name not in ("true", "false", "test"):
            yield self.name
        for operand in self.operands or ():
            yield from operand.atoms()


class BuildSetting(NamedTuple):
    """What one target was compiled under."""

    active: frozenset[str]
    features: Container[str]
    """Those that the package declares."""
    declared: str
    """The manifest and the build script, where a project names the cfgs it expects."""


class Obstacle(NamedTuple):
    """Why a test did not run."""

    reason: GapReason
    detail: str
    features: Mapping[str, bool] = {}
    """Those that would have to change, and whether each is on now."""


@lru_cache(maxsize=4096)
def parse_condition(text: str) -> Condition:
    stack: list[list[Condition]] = [[]]
    for name, value, bracket in _TOKEN.findall(text):
        if name:
            stack[-1].append(Condition(f"{name}={value}" if value else name))
        elif bracket == "(" and stack[-1] and len(stack) < MAX_DEPTH:
            stack.append([])
        elif bracket == ")" and len(stack) > 1:
            operands = tuple(stack.pop())
            stack[-1][-1] = Condition(stack[-1][-1].name, operands)
    return Condition("all", tuple(stack[0]))


def feature_atom(name: str) -> str:
    return f'feature="{name}"'


def _feature_name(atom: str) -> str:
    """Empty for an atom that is no feature."""
    return atom.removeprefix('feature="')[:-1] if atom.startswith('feature="') else ""


def obstacle(conditions: Sequence[str], setting: BuildSetting) -> Obstacle | None:
    """None when every condition holds."""
    failing = [text for text in conditions if not parse_condition(text).holds(setting.active)]
    if not failing:
        return None
    whole = Condition("all", tuple(map(parse_condition, conditions)))
    atoms = list(dict.fromkeys(whole.atoms()))
    features = [a for a in atoms if _feature_name(a) in setting.features]
    others = [atom for atom in atoms if not (atom.startswith("feature=") or _is_misspelt(atom))]
    expected = [
        atom
        for atom in others
        if _OF_THE_MACHINE.fullmatch(atom) or _is_declared(atom.partition("=")[0], setting.declared)
    ]
    shown = " and ".join(f"cfg({' '.join(text.split())})" for text in dict.fromkeys(failing))
    if flipped := _flips(whole, features, setting.active):
        is_on = {_feature_name(atom): atom in setting.active for atom in flipped}
        states = (f"`{name}` is {'on' if on else 'off'}" for name, on in is_on.items())
        return Obstacle(GapReason.FEATURE, f"feature {', '.join(states)}", is_on)
    if _flips(whole, features + expected, setting.active) or len(features + expected) > MAX_ATOMS:
        return Obstacle(GapReason.PLATFORM, f"{shown} is for another platform or build")
    if unknown := [
        _feature_name(a) for a in atoms if a.startswith("feature=") and a not in features
    ]:
        return Obstacle(
            GapReason.CFG, f"{shown} is never true: the package has no feature `{unknown[0]}`"
        )
    if _flips(whole, features + others, setting.active):
        return Obstacle(GapReason.CFG, f"{shown} is not set, and the package does not declare it")
    return Obstacle(GapReason.CFG, f"{shown} is never true")


def _is_declared(name: str, text: str) -> bool:
    return bool(re.search(rf"cfg\W(?:[^\n]*\W)?{name}\b", text))


def _is_misspelt(atom: str) -> bool:
    name, _, value = atom.replace('"', "").partition("=")
    if name != "target_os" or value in _COMMON_SYSTEMS:
        return False
    return value in _NO_SYSTEMS or bool(get_close_matches(value.lower(), _COMMON_SYSTEMS, 1, 0.8))


def _can_coexist(atoms: set[str]) -> bool:
    """No machine has two systems, or two architectures."""
    keys = [match[1] for atom in atoms if (match := _ONE_VALUE.match(atom))]
    is_unix = not atoms.isdisjoint(("unix", 'target_os="linux"', 'target_os="macos"'))
    is_windows = not atoms.isdisjoint(("windows", 'target_os="windows"'))
    return len(keys) == len(set(keys)) and not (is_unix and is_windows)


def _flips(condition: Condition, free: list[str], active: frozenset[str]) -> list[str] | None:
    """The fewest of the free atoms that would have to change for the condition to hold."""
    if len(free) > MAX_ATOMS:
        off = [atom for atom in free if atom not in active]
        return off if condition.holds(active.union(off)) else None
    for choice in sorted(product((False, True), repeat=len(free)), key=sum):
        flipped = [atom for atom, flip in zip(free, choice, strict=True) if flip]
        atoms = active.symmetric_difference(flipped)
        if condition.holds(atoms) and _can_coexist(set(free) & atoms):
            return flipped
    return None
