"""The commonest commands, read without click: importing that takes a third of their time."""

import os
import sys

_TAKING_A_NAME = ("def", "callers", "callees", "references", "implementations")


def run_if_plain(words: list[str]) -> None:
    """Runs `TOOL NAME [PATH] [--json]` and exits. It returns for anything else."""
    plain = [word for word in words[1:] if word != "--json"]
    has_options = any(word.startswith("-") for word in plain)
    if has_options or len(plain) not in (1, 2) or words[0] not in _TAKING_A_NAME:
        return
    from workbench.frontends.cli.running import run_tool
    from workbench.frontends.signals import exit_on_signals

    exit_on_signals()
    name, path = [*plain, None][:2]
    try:
        run_tool(words[0], name=name, path=path, as_json="--json" in words)
    except SystemExit as leaving:
        # The service is closed and the output written, so freeing each object would only cost time.
        sys.stderr.flush()
        os._exit(leaving.code if isinstance(leaving.code, int) else 1)
