"""Codex. Any key of another host's in a stop's reply makes it let the agent go."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from workbench.core.untyped_data import Table, table
from workbench.hosts.claude import TURN_EVENTS
from workbench.hosts.events import HostEvent, read_event
from workbench.hosts.host import LONG_SECONDS, Host
from workbench.hosts.settings.parts import Hooks
from workbench.hosts.settings.toml_server import TomlServer
from workbench.hosts.tool_kinds import text_of

MAX_TRANSCRIPT_BYTES = 4 * 1024 * 1024

_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) -?[1-9]", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)

# Codex starts a server with little of the user's environment, which would split the journal
# from the hooks' and could pick another toolchain or build other code.
_PASSED_VARIABLES = [
    *("WORKBENCH_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"),
    *("PI_CODING_AGENT_DIR", "TRACE_PATH", "TRACE_SOCKET", "TRACE_DB"),
    *("CARGO_HOME", "CARGO_TARGET_DIR", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "RUSTFLAGS"),
    *("CARGO_BUILD_RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "RUSTDOCFLAGS", "RUSTC_WRAPPER"),
    *("CARGO_BUILD_TARGET", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_JOBS", "CARGO_NET_OFFLINE"),
    *("RUST_BACKTRACE", "RUST_MIN_STACK", "RUST_TEST_THREADS", "SQLX_OFFLINE"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYENV_VERSION", "PYTEST_ADDOPTS"),
    *("UV_PROJECT_ENVIRONMENT", "POETRY_VIRTUALENVS_PATH", "DJANGO_SETTINGS_MODULE"),
    *("NODE_ENV", "NODE_OPTIONS", "NODE_PATH", "JAVA_HOME"),
    *("GOROOT", "GOPATH", "GOFLAGS", "GOCACHE", "GOMODCACHE", "GOTOOLCHAIN", "GOWORK"),
    *("GOPROXY", "GOPRIVATE", "CGO_ENABLED", "CC", "CXX", "CFLAGS", "LDFLAGS"),
    *("PKG_CONFIG_PATH", "LD_LIBRARY_PATH", "DATABASE_URL", "WORKBENCH_LOG"),
]
_SERVER = {
    # Else Codex waits one second, then silently starts the turn without the tools.
    "required": True,
    "startup_timeout_sec": 60,
    "tool_timeout_sec": LONG_SECONDS,
    "env_vars": _PASSED_VARIABLES,
    # Else the model sees the tools only after searching for them.
    "omit_tools_from": ["deferred"],
}


class Codex(Host):
    name, title = "codex", "Codex"
    files = {
        ".codex/hooks.json": (Hooks(TURN_EVENTS),),
        ".codex/config.toml": (TomlServer(_SERVER),),
    }
    approval = "trust the project, then approve the four hooks in /hooks"

    def sent(self, fields: Table) -> bool:
        return "turn_id" in fields

    def read(self, fields: Table) -> HostEvent:
        event = read_event(fields)
        if isinstance(fields.get("tool_response"), str):
            return event._replace(ok=not (_exit_code(fields) or _EXIT.search(event.output[:300])))
        return event._replace(background=event.name == "Stop" and _left_running(fields))


def _exit_code(event: Table) -> object:
    """Codex leaves it out of the event, and has just written it to the session's transcript."""
    call = text_of(event, "tool_use_id")
    if not (call and event.get("tool_name") == "Bash"):
        return None
    items = (table(entry, "item") for entry in _transcript_entries(event, call.encode()))
    codes = [item["exit_code"] for item in items if item.get("id") == call and "exit_code" in item]
    return codes[-1] if codes else None


def _left_running(event: Table) -> bool:
    """Whether a command outlasts the stop. Codex sends no event for one until it has ended."""
    running = set()
    for entry in _transcript_entries(event, b"running with session ID", b'"process_id"'):
        if started := _RUNNING.search(text_of(entry, "output")[:300]):
            running.add(started[1])
        elif entry.get("type") == "item_completed":
            running.discard(text_of(entry.get("item"), "process_id"))
    return bool(running)


def _transcript_entries(event: Table, *signs: bytes) -> Iterator[Table]:
    """The latest entries of Codex's transcript that hold one of these signs, oldest first."""
    transcript, lines = text_of(event, "transcript_path"), []
    if os.path.isfile(transcript):
        with suppress(OSError), open(transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(transcript) - MAX_TRANSCRIPT_BYTES))
            lines = file.read(MAX_TRANSCRIPT_BYTES).splitlines()
    for line in lines:
        if any(sign in line for sign in signs):
            with suppress(ValueError, RecursionError):
                yield table(json.loads(line), "payload")
