import os
import select
import sys

import click

from workbench.frontends.cli.oneshot import daemon_option, root_option
from workbench.frontends.jsonlines.session import Session
from workbench.frontends.signals import wait_for_input
from workbench.service.workbench import Workbench


@click.command("agent")
@root_option
@click.option("--trust", is_flag=True, help="Run the project's hooks as they stand, untrusted.")
@daemon_option
def command(roots: tuple[str, ...], trust: bool, daemon: bool) -> None:
    """Answer JSON-lines requests on stdin and stdout.

    \b
    Example:
      echo '{"id": 1, "tool": "def", "args": {"name": "main"}}' | workbench agent
    """
    with Workbench(
        roots, trust_all=trust, long_lived=True, daemon="require" if daemon else "try"
    ) as workbench:

        def write(line: bytes) -> None:
            unsent = memoryview(line)
            # Small writes to a pipe that has room never block, so a signal can always end us.
            while unsent and not session.abandoned:
                if select.select([], [sys.stdout], [], 0.2)[1]:
                    unsent = unsent[os.write(sys.stdout.fileno(), unsent[: select.PIPE_BUF]) :]

        def read() -> bytes:
            wait_for_input(sys.stdin.fileno())
            return os.read(sys.stdin.fileno(), 256 * 1024)

        session = Session(workbench, read, write)
        session.serve()
