from workbench.frontends.setup.command import setup_command
from workbench.frontends.setup.hosts import CODEX

command = setup_command(CODEX)
