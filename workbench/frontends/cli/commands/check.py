from collections.abc import Sequence

import click

from workbench.frontends.cli.oneshot import common_options
from workbench.frontends.cli.running import run_tool


@click.command("check")
@click.option("--base", metavar="REF", help="Check all since the branch left this. Default: HEAD.")
@click.option("--trust", is_flag=True, help="Run the project's config as it stands, as in CI.")
@common_options
def command(roots: Sequence[str], as_json: bool, base: str | None, trust: bool) -> None:
    """Judge a change by its hooks, tests and audit, as a stop would.

    It exits 0 when the verdict is proven or unobserved, and 1 otherwise.

    \b
    Examples:
      workbench check
      workbench check --base main
    """
    arguments = {"base": base, "execute": True}
    run_tool("check", arguments, roots=roots, as_json=as_json, trust_all=trust)
