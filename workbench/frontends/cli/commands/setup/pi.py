from workbench.frontends.cli.host_setup import setup_command
from workbench.install.setup.hosts import PI

command = setup_command(PI)
