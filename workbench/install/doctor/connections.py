"""Whether each agent host is set up in the project, and would find workbench."""

from collections.abc import Iterator
from functools import partial

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.tool import Context
from workbench.hosts.host import Host
from workbench.hosts.settings.launcher import is_plain, locate
from workbench.hosts.table import HOSTS, program_of
from workbench.install.setup import changes
from workbench.install.setup.predecessors import overlaps


def _connection(host: Host, context: Context) -> Iterator[str | Diagnostic]:
    project, setup = context.roots.project, f"`workbench setup {host.name}`"
    program = program_of(host) or f"{host.name} is not on PATH"
    try:
        launchers = changes.launchers_in_use(host, project)
        outdated = changes.plan(host, project) if launchers else []
    except ToolError as error:
        yield Diagnostic(error.diagnostic.code, "warning", str(error), error.diagnostic.path)
        return
    if not launchers:
        yield f"not connected; {setup} does it ({program})"
        return
    yield f"connected ({program})"
    missing = {words[0] for words in launchers if is_plain(words) and not locate(words[0])}
    for name in sorted(missing):
        message = f"{host.title} is set to start {name}, which is not found. Run {setup}."
        yield Diagnostic(Fault.TOOL_UNAVAILABLE.value, "error", message)
    for change in () if missing else outdated:
        message = f"{change.path} is incomplete or from another installation. Run {setup}."
        yield Diagnostic("SETUP_OUTDATED", "warning", message, str(change.path))
    for overlap in overlaps(host, project):
        yield Diagnostic("SETUP_OVERLAP", "warning", overlap)


EXAMINERS = {host.name: partial(_connection, host) for host in HOSTS}
