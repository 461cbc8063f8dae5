import os
import sys
from pathlib import Path

import click

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_io import write_atomically

_PASSED_ON = ("WORKBENCH_HOME", "TRACE_PATH", "TRACE_SOCKET", "TRACE_DB", "PI_CODING_AGENT_DIR")


@click.command("systemd")
@click.option("--dry-run", is_flag=True, help="Print the unit and write nothing.")
@click.option("--remove", is_flag=True, help="Delete the unit.")
def command(dry_run: bool, remove: bool) -> None:
    """Write a systemd user unit. It runs `workbench daemon` on the configured roots."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
    path = config / "systemd/user/workbench.service"
    click.echo(f"Remove {path}" if remove else f"{path}:\n\n{_unit()}")
    if dry_run:
        return
    try:
        if remove:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, os.fsencode(_unit()))
    except OSError as error:
        raise ToolError(Fault.STATE_UNAVAILABLE, f"{error}. Make that folder writable.") from None
    step = "stop" if remove else "enable --now"
    click.echo(f"Next: systemctl --user daemon-reload && systemctl --user {step} workbench")


def _unit() -> str:
    settings = (f"{name}={os.environ[name]}" for name in _PASSED_ON if os.environ.get(name))
    lines = [
        "[Unit]",
        "Description=workbench code index",
        "",
        "[Service]",
        f"ExecStart={_quoted(sys.executable)} -P -m workbench daemon",
        *(f"Environment={_quoted(setting)}" for setting in settings),
        "Restart=on-abnormal",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n"}
    return f'"{text.translate(str.maketrans(escapes))}"'
