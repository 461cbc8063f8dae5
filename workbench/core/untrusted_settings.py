"""What a project's config may set before it is trusted: nothing that weakens or runs a check."""

from workbench.core.untyped_data import Table, table

_GUARDED_SECTIONS = ("hooks", "cargo", "tests", "journal")
_TIGHTENING = {"completion_gate": True, "audit": "block", "keep_prompts": False}
_SWITCHING_OFF = {"reported_edits_only": True, "retry_budget": 0, "audit": "off"}


def without_weakening(settings: Table, user: Table) -> tuple[Table, list[str]]:
    """The settings that may count, and the names of those that wait for trust."""
    allowed, withheld = dict(settings), []
    for section in _GUARDED_SECTIONS:
        allowed[section] = {}
        for key, value in table(settings, section).items():
            if _is_harmless(key, value, table(user, section), user):
                allowed[section][key] = value
            else:
                withheld.append(f"{section}.{key}")
    return allowed, withheld


def _is_harmless(key: str, value: object, users_section: Table, user: Table) -> bool:
    if key in _TIGHTENING and value == _TIGHTENING[key]:
        return True
    if key in users_section:
        return bool(value == users_section[key])
    if key == "acknowledged_gaps":
        return not any(table(user, name).get("completion_gate") for name in _GUARDED_SECTIONS)
    if key in _SWITCHING_OFF:
        return value != _SWITCHING_OFF[key]
    # What remains is a limit or a default, unless it can hold a command, as a test suite does.
    return isinstance(value, bool | int | float)
