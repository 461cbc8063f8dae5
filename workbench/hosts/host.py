"""What workbench needs to know of an agent host."""

from collections.abc import Mapping
from typing import Protocol

from workbench.core.untyped_data import Table
from workbench.hosts.events import HostEvent, read_event
from workbench.hosts.settings.parts import SettingsPart

# A host that times a hook out lets the turn end unchecked, so our own timeouts must come first.
BEGIN_SECONDS, EDIT_SECONDS, LONG_SECONDS = 60, 300, 3600

Files = Mapping[str, tuple[SettingsPart, ...]]


class Host(Protocol):
    """The methods' defaults are Claude Code's hook protocol, which the others vary."""

    name: str
    """In `workbench setup` and in the journal."""
    title: str
    files: Files
    approval: str
    """What the host itself asks of the user before it uses these files."""
    other_programs: tuple[str, ...] = ()
    """What shows that it is installed, beside a program of its name."""
    reads_home: bool = True
    """Whether the same files in the home folder serve every project."""

    def sent(self, fields: Table) -> bool:
        """Whether a hook's event is this host's, whoever's settings named the hook."""
        return False

    def read(self, fields: Table) -> HostEvent:
        return read_event(fields)

    def tell_model(self, event_name: str, text: str) -> Table:
        return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}

    def send_back(self, text: str) -> Table:
        return {"decision": "block", "reason": text}
