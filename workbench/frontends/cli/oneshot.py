"""What one-shot commands share: their common options, and running one tool to an exit code."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from workbench.core import wire
from workbench.core.diagnostics import ToolError
from workbench.core.rendering import Line
from workbench.core.response import Response
from workbench.frontends.cli.output import write_bytes, write_lines
from workbench.frontends.cli.progress import ProgressBar
from workbench.service.registry import find_tool
from workbench.service.workbench import Call, Workbench

F = TypeVar("F", bound=Callable[..., Any])

root_option = click.option(
    "--root",
    "roots",
    multiple=True,
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="A folder that tools may reach; repeatable. Default: the git work tree, else this folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the response as JSON.")


def common_options(command: F) -> F:
    """Adds `roots` and `as_json`."""
    return root_option(json_option(command))


def paging_options(command: F) -> F:
    """Adds `max_results` and `offset`."""
    size = click.option("-n", "--max-results", type=int, help="Show at most this many (to 10,000).")
    return size(click.option("--offset", type=int, help="Skip this many results.")(command))


def camel_cased(options: Mapping[str, object]) -> dict[str, object]:
    """click's options under their wire names."""
    return {re.sub("_(.)", lambda m: m[1].upper(), name): value for name, value in options.items()}


def run_tool(
    name: str,
    arguments: Mapping[str, object],
    *,
    roots: Sequence[str],
    as_json: bool,
    **service_options: Any,
) -> NoReturn:
    """Arguments have their wire names, and None leaves one out."""
    try:
        workbench = Workbench(roots, **service_options)
    except ToolError as error:
        finish(Response.refusal(error), lambda data: (), Path("/"), as_json=as_json)
    with workbench, ProgressBar() as bar:
        response = workbench.call(name, arguments, Call(progress=bar.update))
    finish(response, find_tool(name).render, workbench.roots.cwd, as_json=as_json)


def finish(
    response: Response[Any], render: Callable[[Any], Iterable[Line]], cwd: Path, *, as_json: bool
) -> NoReturn:
    """Results go to stdout, where a pipe wants only them; the rest goes to stderr."""
    if as_json:
        write_bytes(wire.encode_line(wire.envelope(None, response)), sys.stdout)
    else:
        if response.data is not None:
            write_lines(render(response.data), cwd, sys.stdout)
        write_lines(wire.footer_lines(response), cwd, sys.stderr)
    sys.exit(response.exit_code)
