"""Each event as calls of the turn tools, and their answers as the host wants them."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from workbench.checking import wording
from workbench.checking.hooks.lookup import project_of
from workbench.core.diagnostics import Diagnostic, Fault
from workbench.core.response import Response
from workbench.core.roots import canonical, project_work_tree
from workbench.core.tool import Context
from workbench.core.worktrees import sibling_holding, sibling_work_trees
from workbench.hosts import tool_kinds
from workbench.hosts.events import HostEvent
from workbench.hosts.host import Host
from workbench.hosts.table import sender_of
from workbench.journal import sessions
from workbench.journal.database import Journal
from workbench.journal.records import NOTICE_CODES, HookRun
from workbench.service.workbench import Workbench
from workbench.turns.notes import with_notes
from workbench.turns.tracking import subagents
from workbench.turns.tracking.agent_turn import session_root_key

Reply = dict[str, Any]

MAX_NOTICE_LINES = 10

_FOR_THE_MODEL = ("SYNTAX_ERROR", "HOOK_FAILED", "HOOK_TIMEOUT")


def reply_to(step: str, fields: dict[str, Any], *, trust_all: bool) -> Reply:
    host = sender_of(fields)
    event = host.read(fields)
    if event.is_ignored:
        return {}
    serve = {"begin": _begin, "wait": _wait, "accumulate": _accumulate, "check": _check}[step]
    with _service_for(event, trust_all) as workbench:
        return serve(workbench, host, event)


def _service_for(event: HostEvent, trust_all: bool) -> Workbench:
    """The service for the turn's project or worktree, wherever the agent's `cd` took `cwd`."""
    named = (event.project, str(event.cwd))
    folders = [canonical(each, Path()) for each in named if os.path.isdir(each)]
    roots = [project_of(folder) for folder in folders or [Path.cwd()]]
    if folders and (tree := sibling_holding(roots[0], folders[-1])):
        roots = [tree, *(root for root in roots if root != roots[0])]
    home = roots[0]
    others = [r for r in roots if not r.is_relative_to(home) or os.path.exists(r / ".git")]
    inside = folders and folders[-1].is_relative_to(home)
    return Workbench([home, *others], cwd=folders[-1] if inside else home, trust_all=trust_all)


def _begin(workbench: Workbench, host: Host, event: HostEvent) -> Reply:
    from workbench.turns.stopping.unjudged import is_follow_up

    asking = partial(is_follow_up, session=event.session, prompt=event.prompt)
    if workbench.perform(asking, despite_config=True).data:
        return {}
    arguments = {"session": event.session, "prompt": event.prompt, "host": host.name or None}
    flags = {"background": not event.is_from_person, "takesNotes": event.takes_notes}
    begun = workbench.call("turn_begin", arguments | flags)
    _follow_subagents(workbench, event)
    reply, told = _tell_user(workbench, begun.diagnostics), begun.data and begun.data.feedback
    return reply | host.tell_model(event.name or "UserPromptSubmit", told) if told else reply


def _wait(workbench: Workbench, host: Host, event: HostEvent) -> Reply:
    """Note a request for permission. The reply is empty, since any other could answer it."""

    def start(context: Context) -> Response[None]:
        with context.resources.get(Journal).writing() as connection:
            root = session_root_key(context, event.session)
            sessions.start_waiting(connection, root, event.session)
        return Response(None, "")

    if event.asks_permission:
        workbench.perform(start, despite_config=True)
    return {}


def _accumulate(workbench: Workbench, host: Host, event: HostEvent) -> Reply:
    edited = [event.cwd / path for path in event.paths if event.ok]
    names_its_files = edited and all(map(os.path.lexists, edited))
    use = {
        "session": event.session,
        "name": tool_kinds.logged_name(event.tool),
        "summary": ", ".join(event.paths) or event.summary,
        "ok": event.ok,
        "output": event.output,
        "durationMs": event.duration_ms,
        "mayWrite": not (names_its_files or tool_kinds.cannot_write(event.tool)),
        "background": event.background,
        "takesNotes": event.takes_notes,
    }
    noted = workbench.call("tool_used", use)
    _follow_subagents(workbench, event)
    edit = {"session": event.session, "takesNotes": False}
    responses = [workbench.call("file_edited", edit | {"path": str(path)}) for path in edited]
    notes = [d for response in responses or [noted] for d in response.diagnostics]
    reply = _tell_user(workbench, filter(_is_news_for_user, notes))
    feedback = wording.joined(each.data.feedback for each in responses if each.data)
    told = with_notes(feedback, noted.data and noted.data.feedback)
    return reply | host.tell_model(event.name or "PostToolUse", told) if told else reply


def _follow_subagents(workbench: Workbench, event: HostEvent) -> None:
    if event.subagent and sibling_work_trees(workbench.roots.project):
        noting = partial(
            subagents.note_subagent,
            session=event.session,
            name=event.subagent,
            call=", ".join(event.paths) or event.summary,
        )
        workbench.perform(noting, despite_config=True)
    if event.ended_subagent:
        ending = partial(subagents.end_subagent, name=event.ended_subagent)
        workbench.perform(ending, despite_config=True)


def _is_news_for_user(note: Diagnostic) -> bool:
    """Whether a note is worth an interruption. A scratch file is not: the stop names it."""
    if note.code == Fault.PATH_OUTSIDE_ROOTS:
        return note.path is not None and project_work_tree(Path(note.path).parent) is not None
    return note.code not in (*_FOR_THE_MODEL, Fault.PATH_NOT_FOUND)


def _check(workbench: Workbench, host: Host, event: HostEvent) -> Reply:
    arguments = {"session": event.session, "message": event.message, "background": event.background}
    response = workbench.call("turn_end", arguments | {"takesNotes": event.reaches_model})
    if response.data and response.data.follow_up:
        notes = (d for d in response.diagnostics if d.is_fault or d.severity == "warning")
        return host.send_back(response.data.follow_up) | _tell_user(workbench, notes)
    runs = response.data.runs if response.data else []
    failed = [run for run in runs if run.status != "passed"]
    notes = (d for d in response.diagnostics if d.code not in _FOR_THE_MODEL)
    return _tell_user(workbench, notes, failed)


def _tell_user(
    workbench: Workbench, diagnostics: Iterable[Diagnostic], runs: Sequence[HookRun] = ()
) -> Reply:
    notes = [each for each in dict.fromkeys(diagnostics) if each.severity != "info"]
    others = [each for each in notes if each.code not in NOTICE_CODES]
    text = wording.report("", runs, others + _gravest_notices(notes), workbench.roots.cwd)
    return {"systemMessage": f"workbench: {text}"} if text else {}


def _gravest_notices(notes: Sequence[Diagnostic]) -> list[Diagnostic]:
    """A line for each notice that fits, and a last one that counts the rest."""
    ranked = [each for code in NOTICE_CODES for each in notes if each.code == code]
    lines = [replace(each, message=each.message.partition("\n")[0]) for each in ranked]
    if len(lines) <= MAX_NOTICE_LINES:
        return lines
    shown, rest = lines[: MAX_NOTICE_LINES - 1], lines[MAX_NOTICE_LINES - 1 :]
    counts = ", ".join(f"{n:,} {code}" for code, n in Counter(each.code for each in rest).items())
    message = f"Not shown: {counts}. `workbench ui` lists them with the turn."
    return [*shown, Diagnostic(rest[0].code, "warning", message)]
