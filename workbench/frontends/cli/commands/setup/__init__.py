import click

from workbench.frontends.cli.groups import ModuleGroup


@click.group(
    "setup", cls=ModuleGroup, package=__name__, families=["host_setup"], invoke_without_command=True
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.pass_context
def command(context: click.Context, yes: bool) -> None:
    """Set this project up in one step, or one part of it.

    Alone, it finds the installed agent hosts, the test command and the lint and type scripts. It
    shows them and asks once. Then it connects, trusts and runs each, and says what the gate covers.

    \b
    Example:
      workbench setup
    """
    if context.invoked_subcommand is None:
        from workbench.frontends.cli.first_setup import set_up

        set_up(yes=yes)
