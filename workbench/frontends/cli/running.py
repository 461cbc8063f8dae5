"""Running one tool, from its arguments to an exit code."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from workbench.core import wire
from workbench.core.diagnostics import ToolError
from workbench.core.rendering import Line
from workbench.core.response import Response
from workbench.frontends.cli.output import write_bytes, write_lines
from workbench.frontends.cli.progress import ProgressBar
from workbench.service.registry import find_tool
from workbench.service.workbench import Call, Workbench


def run_tool(
    tool: str,
    /,
    *,
    as_json: bool,
    roots: Sequence[str] = (),
    daemon: bool = False,
    trust: bool = False,
    **arguments: object,
) -> NoReturn:
    """Call a tool with a command's other options, print and exit. None leaves an argument out."""
    if "preview" in arguments:
        arguments["execute"] = not arguments.pop("preview")
    try:
        workbench = Workbench(roots, daemon="require" if daemon else "try", trust_all=trust)
    except ToolError as error:
        finish(Response.refusal(error), lambda data: (), Path("/"), as_json=as_json)
    with workbench, ProgressBar() as bar:
        response = workbench.call(tool, arguments, Call(progress=bar.update))
    finish(response, find_tool(tool).render, workbench.roots.cwd, as_json=as_json)


def finish(
    response: Response[Any], render: Callable[[Any], Iterable[Line]], cwd: Path, *, as_json: bool
) -> NoReturn:
    show(response, render, cwd, as_json=as_json)
    sys.exit(response.exit_code)


def show(
    response: Response[Any], render: Callable[[Any], Iterable[Line]], cwd: Path, *, as_json: bool
) -> None:
    """Results go to stdout, where a pipe wants only them; the rest goes to stderr."""
    if as_json:
        write_bytes(wire.encode_line(wire.envelope(None, response)), sys.stdout)
    else:
        if response.data is not None:
            write_lines(render(response.data), cwd, sys.stdout)
        write_lines(wire.footer_lines(response), cwd, sys.stderr)
