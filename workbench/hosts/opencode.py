"""OpenCode. Its plugin, settings/opencode.js, starts the hooks as Claude Code would."""

from workbench.core.untyped_data import Table
from workbench.hosts.events import HostEvent, read_event
from workbench.hosts.host import LONG_SECONDS, Host
from workbench.hosts.settings.parts import JsonServer, Script

_SETTINGS = {"type": "local", "timeout": LONG_SECONDS * 1000}
_SERVER = JsonServer(_SETTINGS, comments=True, commas=True, key="mcp", one_list=True)


class OpenCode(Host):
    name, title = "opencode", "OpenCode"
    files = {
        ".opencode/plugins/workbench.js": (Script("opencode.js"),),
        "opencode.json": (_SERVER,),
    }
    approval = "it loads the plugin and the server without asking"
    reads_home = False

    def sent(self, fields: Table) -> bool:
        return fields.get("host") == self.name

    def read(self, fields: Table) -> HostEvent:
        return read_event(fields)._replace(project="", reaches_model=not fields.get("is_leaving"))
