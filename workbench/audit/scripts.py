"""Scripts, make targets and stop hooks that a change kept from failing as a whole."""

import re
from collections.abc import Iterator, Sequence

from workbench.audit.invocations import STOPS_AT_FAILURE, invocations_in
from workbench.audit.model import Loosening, shortened
from workbench.audit.settings import Setting

_DOES_NOTHING = re.compile(r"(?:echo [^;&|]*(?:&& |; )?)?(?:true|:|exit 0(?:;.*)?)?")
_NEVER_FAILS = re.compile(r"(?:^|\|\||;)\s*(?:true|:|exit 0)\s*$")
_MAKE_RULE = re.compile(r"^([\w-]+) *:(?!=)([^#\n]*)", re.MULTILINE)
_NO_COMMAND = ("false", "")


def loosened_script(before: str, after: str) -> Iterator[Loosening]:
    """Compare two versions of a shell script or a Makefile."""
    if "set +e" in after and "set +e" not in before:
        yield Loosening("set +e", "A failed check no longer stops the script", "set +e")
    elif STOPS_AT_FAILURE.search(before) and not STOPS_AT_FAILURE.search(after):
        yield Loosening("set -e", "A failed check no longer stops the script", "")
    old, new = _prerequisites(before), _prerequisites(after)
    for target in sorted(old.keys() & new.keys()):
        # A target that gained another may reach the dropped one through it.
        if not new[target] < old[target]:
            continue
        for dropped in sorted((old[target] - new[target]) & new.keys()):
            is_called = re.search(rf"(?i)make\W* {dropped}\b", after)
            is_reached = any(dropped in new.get(kept, ()) for kept in new[target])
            if invocations_in(f"make {dropped}") and not (is_called or is_reached):
                yield Loosening(dropped, f"`{target}` no longer runs `{dropped}`", f"{target}:")


def _prerequisites(makefile: str) -> dict[str, set[str]]:
    rules = _MAKE_RULE.findall(makefile.replace("\\\n", " "))
    return {target: set(needed.split()) for target, needed in rules}


def emptied_scripts(before: Sequence[Setting], after: Sequence[Setting]) -> Iterator[Loosening]:
    """A named script that ran a checker and now does nothing, though another may still run it."""
    earlier = {each.keys: each.value for each in before if "scripts" in each.keys}
    for each in after:
        if each.keys in earlier and _DOES_NOTHING.fullmatch(each.value):
            for checker in sorted({run.checker for run in invocations_in(earlier[each.keys])}):
                yield Loosening(checker, f"`{each.name}` no longer runs {checker}", each.value)


def loosened_stop_hooks(before: Sequence[Setting], after: Sequence[Setting]) -> Iterator[Loosening]:
    """Compare the stop hooks, of which each is a check, whatever program it runs."""
    was, now = (
        [each for each in side if not {"onedit", "workspace"} & set(each.keys)]
        for side in (before, after)
    )
    added = [each for each in now if each not in was]
    for each in added:
        if each.value in _NO_COMMAND:
            yield Loosening(each.name, f"The hooks of {each.name} were switched off", each.name)
        elif _NEVER_FAILS.search(each.value):
            yield Loosening(each.name, f"`{shortened(each.value)}` can never fail", each.value)
    if not added:
        for each in was:
            if each not in now and each.value not in _NO_COMMAND:
                yield Loosening(each.name, f"`{shortened(each.value)}` is no longer run", "")
