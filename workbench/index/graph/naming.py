"""Names as people write them: `total`, `Cart.total`, `cart::Cart::total()`."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.languages.facts import Definition
from workbench.languages.table import LANGUAGES

_SEPARATOR = re.compile(r"\.|::|->|\\")
_PLACE = re.compile(r"(.*?[^:]):(\d{1,9})(?::\d+)?:?")
_TYPE_ARGUMENTS = re.compile(r"(?:::)?<[^<>]*>(?=\.|::)")
# As in `cart.total = function () {}`, which names its owner only there.
_ASSIGNED_MEMBER = re.compile(r"([\w$.]+)\.[\w$]+\s*=")
# Files and folders that stand for their parent, and prefixes that name no module.
_TRANSPARENT = {"src", "crate", "self"}.union(*(each.folder_modules for each in LANGUAGES))


class AskedName(NamedTuple):
    name: str
    qualifiers: tuple[str, ...] = ()
    place: tuple[str, int] | None = None
    """The path as written and the line, when `path:line` stands for a name."""

    @property
    def is_narrowed(self) -> bool:
        return bool(self.qualifiers or self.place)

    @classmethod
    def parse(cls, text: str) -> "AskedName":
        text = text.strip()
        if place := _PLACE.fullmatch(text):
            return cls(text, place=(place[1], int(place[2])))
        if not text.endswith("operator()"):
            text = text.removesuffix("()") or text
        if operator := re.search(r"\boperator\W.*", text):
            return cls(operator.group(), tuple(segments(text[: operator.start()])))
        *qualifiers, name = segments(_TYPE_ARGUMENTS.sub("", text)) or [text]
        return cls(name, tuple(q for q in qualifiers if q not in ("crate", "self", "this")))

    def spellings(self) -> list[str]:
        others = (other for each in LANGUAGES for other in each.spellings(self.name))
        return list(dict.fromkeys([self.name, *others]))

    def fits(self, path: str, definition: Definition) -> bool:
        """Whether the qualifiers end the definition's owners, its module's path included."""
        owners = segments(definition.qualified_name.removesuffix(definition.name))
        if self.fits_module(path, owners):
            return True
        assigned = _ASSIGNED_MEMBER.match(definition.signature) if definition.is_member else None
        return bool(assigned and self.fits_module(path, [*owners, *segments(assigned[1])]))

    def fits_module(self, path: str, owners: Sequence[str] = ()) -> bool:
        if not self.qualifiers:
            return True
        folder, _, file = path.rpartition("/")
        folders = folder.replace("-", "_").split("/")
        module = [*folders, os.path.splitext(file)[0]]
        # In Go, Java and their like, the folder is the package and the file has no part in names.
        prefixes = (module, [step for step in module if step not in _TRANSPARENT], folders)
        wanted = list(self.qualifiers)
        return any([*prefix, *owners][-len(wanted) :] == wanted for prefix in prefixes)


def segments(qualified: str) -> list[str]:
    return [segment for segment in _SEPARATOR.split(qualified) if segment]
