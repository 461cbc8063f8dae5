import os
import signal
import sys
import threading
import time

import click

from workbench.core.diagnostics import Fault, ToolError
from workbench.frontends.signals import WAKE_SECONDS
from workbench.service.workbench import Workbench

SAVE_TITLE, RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"


@click.command("ui")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(readable=False))
@click.option("--base", metavar="REF", help="Open the review on all since the branch left REF.")
def command(folder: str | None, base: str | None) -> None:
    """Open the terminal UI: search, symbols, turns and tests."""
    options = {"long_lived": True, "journal_calls": False, "daemon": "never"}
    with Workbench.opening(folder, **options) as workbench:
        if not sys.stdin.isatty():
            message = "The UI needs a terminal. For a program, use `workbench agent`."
            raise ToolError(Fault.INVALID_REQUEST, message)
        from workbench.app import WorkbenchApp

        # A worker thread then keeps a key waiting for less.
        sys.setswitchinterval(0.001)
        _keep_native_output_off_the_screen()
        threading.Thread(target=_end_with_the_terminal, daemon=True).start()
        app = WorkbenchApp(workbench, base)
        try:
            click.echo(SAVE_TITLE, sys.stderr, nl=False)
            app.run()
            click.echo(RESTORE_TITLE, sys.stderr, nl=False)
        finally:
            app.stop_working()
    sys.exit(app.return_code)


def _end_with_the_terminal() -> None:
    """End the UI when its input ends. A parent such as make may keep the hang-up from us."""
    while os.isatty(0):
        time.sleep(WAKE_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)


def _keep_native_output_off_the_screen() -> None:
    """Textual draws on stderr, where the walk's library complains of names that are not UTF-8."""
    terminal = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, sys.stderr.errors)
    sys.stderr = sys.__stderr__ = terminal  # type: ignore[misc]
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
