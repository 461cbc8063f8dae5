from workbench.frontends.cli.host_setup import setup_command
from workbench.install.setup.hosts import CODEX

command = setup_command(CODEX)
