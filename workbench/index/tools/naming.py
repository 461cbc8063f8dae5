"""Names as people write them: `total`, `Cart.total`, `cart::Cart::total()`."""

import os
import re
from typing import NamedTuple

from workbench.languages.facts import Definition

_SEPARATOR = re.compile(r"\.|::|->|\\")
_TYPE_ARGUMENTS = re.compile(r"(?:::)?<[^<>]*>(?=\.|::)")
_TEST_PATH = re.compile(
    r"/(tests?|testing|__tests__|specs?)/|/(tests?[_.]|conftest\.)|[._](tests?|spec)\."
)
# Rust spells a name that is a keyword with `r#`.
_RAW = frozenset(
    """as async await box break const continue do dyn else enum extern final fn for gen if impl in
    let loop macro match mod move mut override priv pub ref return static struct trait try type
    typeof unsafe use virtual where while yield""".split()  # noqa: SIM905
)
# Files and folders that stand for their parent, and prefixes that name no module.
_TRANSPARENT = frozenset({"__init__", "mod", "index", "lib", "main", "src", "crate", "self"})


class AskedName(NamedTuple):
    name: str
    qualifiers: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "AskedName":
        text = text.strip()
        if not text.endswith("operator()"):
            text = text.removesuffix("()") or text
        if operator := re.search(r"\boperator\W.*", text):
            return cls(operator.group(), tuple(segments(text[: operator.start()])))
        *qualifiers, name = segments(_TYPE_ARGUMENTS.sub("", text)) or [text]
        return cls(name, tuple(q for q in qualifiers if q not in ("crate", "self", "this")))

    def spellings(self) -> list[str]:
        """A Rust macro is indexed without its `!`; a Ruby method keeps it."""
        if self.name in _RAW:
            return [self.name, f"r#{self.name}"]
        bare = self.name.removesuffix("!")
        return [self.name, bare] if bare and bare != self.name else [self.name]

    def fits(self, path: str, definition: Definition) -> bool:
        """Whether the qualifiers end the definition's owners, its module's path included."""
        if not self.qualifiers:
            return True
        owners = segments(definition.qualified_name.removesuffix(definition.name))
        folder, _, file = path.rpartition("/")
        folders = folder.replace("-", "_").split("/")
        module = [*folders, os.path.splitext(file)[0]]
        # In Go, Java and their like, the folder is the package and the file has no part in names.
        prefixes = (module, [step for step in module if step not in _TRANSPARENT], folders)
        wanted = list(self.qualifiers)
        return any([*prefix, *owners][-len(wanted) :] == wanted for prefix in prefixes)


def segments(qualified: str) -> list[str]:
    return [segment for segment in _SEPARATOR.split(qualified) if segment]


def is_test_path(path: str, root: str) -> bool:
    return bool(_TEST_PATH.search(path, len(root)))
