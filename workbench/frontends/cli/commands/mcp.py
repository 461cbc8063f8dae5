import click

from workbench.core.diagnostics import Fault, ToolError, unknown_name
from workbench.frontends.cli.oneshot import root_option
from workbench.service.registry import all_tools
from workbench.service.workbench import Workbench


@click.command("mcp")
@root_option
@click.option("--json", "as_json", is_flag=True, help="Add each response as structured content.")
@click.option("--tools", "names", metavar="NAME,...", multiple=True, help="Serve only these tools.")
def command(roots: tuple[str, ...], as_json: bool, names: tuple[str, ...]) -> None:
    """Serve the tools over MCP on stdin and stdout.

    An agent host starts this; `workbench setup` writes its settings.

    \b
    Example:
      claude mcp add workbench -- workbench mcp
    """
    tools = {tool.name: tool for tool in all_tools() if tool.for_model}
    chosen = [name.strip() for each in names for name in each.split(",")] or list(tools)
    for name in chosen:
        if name not in tools:
            raise ToolError(Fault.UNKNOWN_TOOL, unknown_name("tool", name, list(tools)))
    with Workbench(roots, long_lived=True) as workbench:
        from workbench.frontends.mcp import serve

        serve(workbench, [tools[name] for name in chosen], structured=as_json)
