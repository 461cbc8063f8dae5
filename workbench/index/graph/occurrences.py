"""The uses of a name in one file, read more closely than the index does."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from workbench.languages.facts import Use
from workbench.languages.table import language_of

if TYPE_CHECKING:
    from workbench.languages.renaming import RenameRules


class Occurrence(NamedTuple):
    use: Use
    key: Use | None = None
    """In a shorthand such as `{ total }`, `use` is the variable and this is the key."""
    key_offset: int = 0


def occurrences(
    path: str, text: bytes, name: str, uses: list[Use], rules: "RenameRules"
) -> Iterator[Occurrence]:
    """List a name's uses, with a shorthand read as two halves that each lead their own way."""
    read, shorthands = _read(path, text, name, uses, rules)
    if not shorthands:
        yield from map(Occurrence, read)
        return
    key = f"{name}: ".encode()
    bounds = [0, *shorthands.values(), len(text)]
    written_out = key.join(text[start:end] for start, end in pairwise(bounds))
    halves = {use.offset: use for use in _read(path, written_out, name, None, rules)[0]}
    shift = 0
    for use in read:
        if use.offset not in shorthands:
            yield Occurrence(use)
            continue
        unknown = replace(use, route=None, is_local=False)
        first = halves.get(shorthands[use.offset] + shift, unknown)
        shift += len(key)
        second = halves.get(use.offset + shift, use)
        value = replace(use, route=second.route, is_local=second.is_local, role=second.role)
        as_key = replace(unknown, route=first.route, role=first.role)
        yield Occurrence(value, as_key, shorthands[use.offset])


def uses_in(path: str, text: bytes, name: str, rules: "RenameRules") -> list[Use]:
    """Find a name's uses in a text that is not in the index."""
    return _read(path, text, name, None, rules)[0]


def _read(
    path: str, text: bytes, name: str, uses: list[Use] | None, rules: "RenameRules"
) -> tuple[list[Use], dict[int, int]]:
    """Read a name's uses, with each shorthand's offset and where its key would start."""
    from workbench.index.parsing.uses import UseFinder

    language = language_of(path)
    assert language
    finder = UseFinder(language, text)
    root = finder.unit.trees[0].root_node
    read, shorthands = [], {}
    for use in finder.uses(name) if uses is None else uses:
        node = root.descendant_for_byte_range(use.offset, use.offset + len(name.encode()))
        if node and (start := rules.shorthand_start(node)) is not None:
            shorthands[use.offset] = start
        route = rules.route_of(finder.dialect.values, node, use) if node else None
        read.append(replace(use, route=route, is_local=False) if route else use)
    finder.close()
    return read, shorthands
