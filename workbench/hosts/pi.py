"""Pi. Its extension, settings/pi.ts, calls the turn tools itself and starts no hook."""

from workbench.hosts.host import Host
from workbench.hosts.settings.parts import Script


class Pi(Host):
    name, title = "pi", "Pi"
    files = {".pi/extensions/workbench.ts": (Script("pi.ts"),)}
    approval = "trust the project when it asks (with -p, pass --approve)"
