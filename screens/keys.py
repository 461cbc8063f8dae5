"""Declaring keys. Each has an id, so that the footer, help, palette and remapping all know it."""

from collections.abc import Iterable

from textual.binding import Binding, BindingType


def key(
    keys: str, action: str, short: str | None, meaning: str, *, priority: bool = False
) -> Binding:
    """`short` is its word in the footer, if it stands there. The id derives from the action."""
    name, _, argument = action.rstrip("')").partition("('")
    return Binding(
        keys,
        action,
        short or meaning,
        show=short is not None,
        priority=priority,
        tooltip=meaning,
        id=f"{name}_{argument}" if argument else name,
    )


def declared(bindings: Iterable[BindingType]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.id]
