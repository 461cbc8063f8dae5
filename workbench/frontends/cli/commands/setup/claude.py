from workbench.install.setup.command import setup_command
from workbench.install.setup.hosts import CLAUDE

command = setup_command(CLAUDE)
