"""The names that a file takes from elsewhere, in one string. `map` ranks definitions by them.

Each entry is `origin:name`. The origin is the last word of the import, or one of the marks below.
"""

import re

from workbench.languages.facts import FileFacts

ANYWHERE = ""
"""A relative import, or a language whose imports tell nothing."""
NEARBY = "~"
"""Not imported, so from the file's own package."""
MEMBER = "."

_WORD = re.compile(r"\w+")


def used_names(facts: FileFacts) -> str:
    routes = {call.route for call in facts.calls} | {link.route for link in facts.module.links}
    routes.update(route for bases in facts.module.bases.values() for route in bases)
    has_routes = any(call.route for call in facts.calls)
    origin = MEMBER if has_routes else ANYWHERE
    used = {f"{origin}:{name}" for name in {call.name for call in facts.calls}}
    for route in filter(None, routes):
        if route.kind == "import":
            words = [] if route.source.startswith(".") else _WORD.findall(route.source)
            used.update(f"{words[-1] if words else ANYWHERE}:{name}" for name in route.steps)
        elif route.kind == "scope":
            origin = ANYWHERE if len(route.steps) > 1 and route.steps[0] == "crate" else NEARBY
            used.update(f"{origin}:{name}" for name in route.steps)
    return "\n".join(used)
