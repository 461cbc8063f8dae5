"""What a keyword argument names: a parameter, or a field of a class with a generated `__init__`."""

import re

from workbench.languages.routes import CALL
from workbench.languages.walking.members import HOLDER_KINDS
from workbench.languages.walking.targets import Found, Outcome, Overloads, Target
from workbench.languages.walking.walker import Walker


def keyword_target(walker: Walker, callee: Target, name: str) -> Target:
    """Resolve a keyword. A parameter is no definition, so it counts as external."""
    if callee is Outcome.EXTERNAL or _has_parameter(walker, callee, name):
        return Outcome.EXTERNAL
    if not walker.is_a(callee, "class"):
        return Outcome.UNKNOWN
    field = walker.static_member(callee, name, None)
    if not walker.is_a(field, *HOLDER_KINDS):
        field = Outcome.UNKNOWN
    for method in ("__init__", "__new__"):
        written = walker.type_member(callee, method, CALL)
        if isinstance(written, Found | Overloads):
            is_in_force = not _may_be_replaced(walker, callee, method, field)
            is_parameter = is_in_force and _has_parameter(walker, written, name)
            return Outcome.EXTERNAL if is_parameter else Outcome.UNKNOWN
    return field


def _may_be_replaced(walker: Walker, callee: Found, method: str, field: Target) -> bool:
    """Whether a data class may have replaced the `__init__` that it inherits."""
    owner = walker.owner(field) if isinstance(field, Found) else None
    return owner is not None and all(
        walker.own_member(each, method, CALL) is Outcome.MISSING for each in (callee, owner)
    )


def _has_parameter(walker: Walker, function: Target, name: str) -> bool:
    if isinstance(function, Overloads):
        return any(_has_parameter(walker, each, name) for each in function.candidates)
    if not walker.is_a(function, "function", "method"):
        return False
    signature = walker.definition(function).signature
    return bool(re.search(rf"[(,]\s*{re.escape(name)}\s*[:=,)]", signature))
