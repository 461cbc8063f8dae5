"""The project's config, and what workbench keeps for it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing

from workbench.core.cancel import Cancelled
from workbench.core.config_files import PROJECT_CONFIG, load_config, usable_roots, user_config_path
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.index.storage.database import index_path
from workbench.index.tools.common import ScopedParams
from workbench.index.tools.status import STATUS
from workbench.install.doctor import CHECK_TIMEOUT_SECONDS
from workbench.journal.database import Journal
from workbench.journal.upkeep import latest_loss
from workbench.service.daemon_client import (
    DaemonLacksRootError,
    DaemonNotRunningError,
    NoDaemonError,
    ask_daemon,
    socket_path,
)


def project(context: Context) -> Iterator[str]:
    yield from map(str, context.roots.own)


def config(context: Context) -> Iterator[str | Diagnostic]:
    for path in (user_config_path(), context.roots.project / PROJECT_CONFIG):
        yield f"{path}{'' if os.path.exists(path) else ' (none)'}"
    settings, notes = load_config(context.roots.project)
    yield from notes
    has_gate = settings.tests.completion_gate or settings.cargo.completion_gate
    yield f"completion gate {'on' if has_gate else 'off'}"
    yield f"audit at each stop: {settings.hooks.audit}"
    roots, faults = usable_roots(settings)
    yield from (f"added root {root}" for root in roots)
    yield from faults


def index(context: Context) -> Iterator[str | Diagnostic]:
    try:
        response = STATUS.run(context, _whole_project(context))
    except Cancelled:
        yield f"{index_path()}; the project is too large to count in {CHECK_TIMEOUT_SECONDS} s"
        return
    assert response.data
    state = response.data.index
    yield f"{response.summary} in {state.path or 'memory'}"
    if response.data.total:
        yield "`workbench status` says why files are skipped"
    if state.indexed + response.data.total < state.files:
        yield "queries index what they need; `workbench index` does it all ahead"
    if state.path is None:
        message = f"{index_path()} cannot be used, so each run parses anew. Make it writable."
        yield Diagnostic(Fault.STATE_UNAVAILABLE.value, "warning", message, str(index_path()))
    else:
        yield from response.diagnostics


def journal(context: Context) -> Iterator[str]:
    store = Journal(replaces_damaged=False)
    yield str(store.path)
    try:
        with closing(store), store.writing(CHECK_TIMEOUT_SECONDS) as connection:
            verdict = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
            turns, calls = (
                connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
                for table in ("turns", "tool_calls")
            )
    except ToolError as error:
        if type(error.__cause__) is not sqlite3.DatabaseError:
            raise
        verdict = str(error.__cause__)
    if verdict != "ok":
        message = f"{store.path} is damaged ({verdict}). Move it away, and a new one begins."
        raise ToolError(Fault.STATE_UNAVAILABLE, message, path=str(store.path))
    yield f"{count(turns, 'turn')} and {count(calls, 'tool call')} of all projects"
    if loss := latest_loss(store.path):
        day = time.strftime("%Y-%m-%d", time.localtime(loss.noticed))
        yield f"an earlier one {loss.cause} ({day})"


def daemon(context: Context) -> Iterator[str | Diagnostic]:
    try:
        response = ask_daemon(context, STATUS, _whole_project(context))
        yield f"running on {socket_path()}: {response.summary}"
    except Cancelled:
        yield f"running on {socket_path()}: busy"
    except DaemonNotRunningError:
        yield "not running; it is optional, and `workbench daemon` starts it"
    except DaemonLacksRootError as error:
        yield f"running on {socket_path()}, but it {error}, so commands work alone"
    except NoDaemonError as error:
        message = f"The daemon {error}. Restart `workbench daemon`; commands work without it."
        yield Diagnostic(Fault.STATE_UNAVAILABLE.value, "warning", message)


def _whole_project(context: Context) -> ScopedParams:
    return ScopedParams(path=str(context.roots.project), max_results=1)
