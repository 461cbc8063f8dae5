import click

from workbench.frontends.cli.groups import ModuleGroup


@click.group("setup", cls=ModuleGroup, package=__name__)
def command() -> None:
    """Connect an agent host, or write a starter config."""
