from workbench.frontends.setup.command import setup_command
from workbench.frontends.setup.hosts import PI

command = setup_command(PI)
