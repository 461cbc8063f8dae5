"""Following a relation to its end."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def closure(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    """The starts and all that follows from them. `following` is asked once about each."""
    return set(nearest_first(starts, following))


def nearest_first(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> list[T]:
    """The closure in the order in which it is reached."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for each in found:
        found += [other for other in dict.fromkeys(following(each)) if other not in seen]
        seen.update(found[len(seen) :])
    return found
