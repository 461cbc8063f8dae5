from workbench.install.setup.command import setup_command
from workbench.install.setup.hosts import GEMINI

command = setup_command(GEMINI)
