import click

from workbench.frontends.cli.oneshot import root_option
from workbench.service.workbench import Workbench


@click.command("mcp")
@root_option
@click.option("--json", "as_json", is_flag=True, help="Add each response as structured content.")
def command(roots: tuple[str, ...], as_json: bool) -> None:
    """Serve the tools over MCP on stdin and stdout.

    An agent host starts this; `workbench setup` writes its settings.

    \b
    Example:
      claude mcp add workbench -- workbench mcp
    """
    with Workbench(roots, long_lived=True) as workbench:
        from workbench.frontends.mcp import serve

        serve(workbench, structured=as_json)
