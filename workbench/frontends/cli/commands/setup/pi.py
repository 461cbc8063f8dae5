from workbench.install.setup.command import setup_command
from workbench.install.setup.hosts import PI

command = setup_command(PI)
