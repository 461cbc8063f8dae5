"""Running one tool, from its arguments to an exit code."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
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
    name: str,
    arguments: Mapping[str, object],
    *,
    roots: Sequence[str],
    as_json: bool,
    **service_options: Any,
) -> NoReturn:
    """Call a tool, print and exit. Arguments have their wire names, and None leaves one out."""
    try:
        workbench = Workbench(roots, **service_options)
    except ToolError as error:
        finish(Response.refusal(error), lambda data: (), Path("/"), as_json=as_json)
    with workbench, ProgressBar() as bar:
        response = workbench.call(name, arguments, Call(progress=bar.update))
    finish(response, find_tool(name).render, workbench.roots.cwd, as_json=as_json)


def run_with_options(
    tool: str,
    *,
    roots: Sequence[str],
    as_json: bool,
    daemon: bool = False,
    trust: bool = False,
    **options: object,
) -> NoReturn:
    """Run a tool whose arguments are a command's other options."""
    use = "require" if daemon else "try"
    run_tool(tool, camel_cased(options), roots=roots, as_json=as_json, daemon=use, trust_all=trust)


def camel_cased(options: Mapping[str, object]) -> dict[str, object]:
    """Give click's options their wire names."""
    return {re.sub("_(.)", lambda m: m[1].upper(), name): value for name, value in options.items()}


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
