from workbench.frontends.setup.command import setup_command
from workbench.frontends.setup.hosts import GEMINI

command = setup_command(GEMINI)
