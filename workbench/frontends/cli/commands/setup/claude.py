from workbench.frontends.setup.command import setup_command
from workbench.frontends.setup.hosts import CLAUDE

command = setup_command(CLAUDE)
