from workbench.frontends.cli.host_setup import setup_command
from workbench.install.setup.hosts import GEMINI

command = setup_command(GEMINI)
