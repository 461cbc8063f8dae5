"""The names that a file takes from elsewhere, in one string. `map` ranks definitions by them.

Each entry is `origin:name`. The origin is the last word of the import, or one of the marks below.
"""

import re
from functools import lru_cache

from workbench.languages.facts import FileFacts

ANYWHERE = ""
"""A relative import, or a language whose imports tell nothing."""
NEARBY = "~"
"""Not imported, so from the file's own package."""
MEMBER = "."

_WORD = re.compile(r"\w+")


def used_names(facts: FileFacts) -> str:
    routes = [call.route for call in facts.calls]
    origin = MEMBER if any(routes) else ANYWHERE
    used = {f"{origin}:{name}" for name in {call.name for call in facts.calls}}
    routes += (link.route for link in facts.module.links)
    routes += (route for bases in facts.module.bases.values() for route in bases)
    starts = {(r.kind, r.source, r.steps) for r in routes if r and r.kind in ("import", "scope")}
    for kind, source, names in starts:
        if kind == "import":
            origin = _last_word(source)
        else:
            origin = ANYWHERE if len(names) > 1 and names[0] == "crate" else NEARBY
        for name in names:
            used.add(f"{origin}:{name}")
    return "\n".join(used)


@lru_cache(maxsize=4096)
def _last_word(source: str) -> str:
    words = [] if source.startswith(".") else _WORD.findall(source)
    return words[-1] if words else ANYWHERE
