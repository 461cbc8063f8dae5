from workbench.install.setup.command import setup_command
from workbench.install.setup.hosts import CODEX

command = setup_command(CODEX)
