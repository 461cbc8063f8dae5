"""The hosts that workbench knows."""

from workbench.core.process import find_program
from workbench.core.untyped_data import Table
from workbench.hosts.claude import Claude
from workbench.hosts.codex import Codex
from workbench.hosts.copilot import Copilot, VsCode
from workbench.hosts.cursor import Cursor
from workbench.hosts.gemini import Gemini
from workbench.hosts.host import Host
from workbench.hosts.opencode import OpenCode
from workbench.hosts.pi import Pi

CLAUDE, PI, CODEX, GEMINI = Claude(), Pi(), Codex(), Gemini()
COPILOT, CURSOR, OPENCODE = Copilot(), Cursor(), OpenCode()
HOSTS: tuple[Host, ...] = (CLAUDE, PI, CODEX, GEMINI, COPILOT, CURSOR, OPENCODE)
# The surest signs first: several hosts send a timestamp, and set Claude Code's variable.
_SENDERS: tuple[Host, ...] = (OPENCODE, CURSOR, GEMINI, CODEX, COPILOT, VsCode(), CLAUDE)


def sender_of(fields: Table) -> Host:
    """The host that sent an event. One that is not known is answered as Claude Code is."""
    return next((host for host in _SENDERS if host.sent(fields)), _Unknown())


class _Unknown(Claude):
    name = ""


def program_of(host: Host) -> str | None:
    return next(filter(None, map(find_program, (host.name, *host.other_programs))), None)
