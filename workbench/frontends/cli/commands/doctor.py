import sys
from pathlib import Path

import click

from workbench.core import wire
from workbench.core.diagnostics import ToolError
from workbench.core.response import Response
from workbench.frontends.cli.oneshot import common_options
from workbench.frontends.cli.output import write_bytes, write_lines
from workbench.frontends.cli.running import finish
from workbench.service.workbench import Workbench


@click.command("doctor")
@common_options
def command(roots: tuple[str, ...], as_json: bool) -> None:
    """Check programs, config, hooks, state and agent hosts.

    It runs nothing from the project. It exits 1 when it finds an error; warnings exit 0.

    \b
    Example:
      workbench doctor --json
    """
    from workbench.install.doctor.report import examine, render

    try:
        workbench = Workbench(roots)
    except ToolError as error:
        finish(Response.refusal(error), render, Path("/"), as_json=as_json)
    with workbench:
        response = examine(workbench)
    assert response.data
    # The faults are this command's result, not a reason why it could not run.
    if as_json:
        write_bytes(wire.encode_line(wire.envelope(None, response)), sys.stdout)
    else:
        lines = [*render(response.data), "", *wire.footer_lines(response)]
        write_lines(lines, workbench.roots.cwd, sys.stdout)
    sys.exit(0 if response.ok else 1)
