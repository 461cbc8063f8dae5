from workbench.frontends.cli.host_setup import setup_command
from workbench.install.setup.hosts import CLAUDE

command = setup_command(CLAUDE)
