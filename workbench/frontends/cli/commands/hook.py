import sys

import click

from workbench.frontends.host_hooks.entry import main


@click.command("hook", add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="begin|accumulate|check")
def command(words: tuple[str, ...]) -> None:
    """Serve an agent host's hook event, read as JSON from stdin."""
    sys.exit(main(list(words)))
