"""Reading a function's type parameters off the arguments of a call."""

from collections.abc import Iterator, Sequence

from workbench.languages.routes import FUNCTION, Route, Step
from workbench.languages.walking.explorer import Explorer
from workbench.languages.walking.targets import Given, Instance, Outcome, Outside, Target, given_for


def inferred(
    explorer: Explorer,
    names: Sequence[str],
    parameters: Sequence[Route | None],
    arguments: Sequence[Target],
) -> Given:
    found: dict[str, Target] = {}
    for parameter, argument in zip(parameters, arguments, strict=False):
        for route, value in _matched(explorer, parameter, argument):
            is_parameter = route and route.kind == "generic" and not (route.steps or route.then)
            is_telling = isinstance(value, Instance) or (
                isinstance(value, Outside) and value.name not in (FUNCTION, "null")
            )
            if route and is_parameter and is_telling and route.source in names:
                found.setdefault(route.source, value)
    return tuple(found.items())


def _matched(
    explorer: Explorer, route: Route | None, argument: Target
) -> Iterator[tuple[Route | None, Target]]:
    """Match a parameter's type with the argument's, and likewise their type arguments."""
    yield route, argument
    if route is None:
        return
    last = route.then[-1] if route.then else None
    parts = last.parts if isinstance(last, Step) else route.parts if route.kind == "builtin" else ()
    if isinstance(argument, Outside) and argument.name != FUNCTION:
        yield from zip(parts, argument.arguments, strict=False)
    elif isinstance(argument, Instance):
        owner = argument.type
        if (explorer.definition(owner).name,) == route.steps[-1:]:
            names = explorer.table(owner.path).module.generics.get(owner.position, ())
            given = (given_for(name, owner.given) or Outcome.UNKNOWN for name in names)
            yield from zip(parts, given, strict=False)
