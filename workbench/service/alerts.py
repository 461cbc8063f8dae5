"""What the UI must know of agents while another pane is in front. It is read at start-up."""

from typing import NamedTuple

from workbench.core.response import Response
from workbench.core.text import printable
from workbench.core.tool import Context
from workbench.journal import history
from workbench.journal.database import Journal, journal_path
from workbench.service.prompts import prompts_of, unsettled
from workbench.service.workbench import Call, Workbench

MAX_WATCHED_TURNS = 50


class Alert(NamedTuple):
    pane: str
    key: int
    """Tells one failure from the next."""
    message: str


class Alerts(NamedTuple):
    is_agent_at_work: bool
    raised: list[Alert]


def read_alerts(workbench: Workbench, call: Call | None = None) -> Response[Alerts]:
    return workbench.perform(_read, call)


def _read(context: Context) -> Response[Alerts]:
    if not journal_path().exists():
        return Response(Alerts(False, []), "")
    root = printable(str(context.roots.project))
    with context.resources.get(Journal).reading() as connection:
        prompts = prompts_of(history.headers(connection, root, None, MAX_WATCHED_TURNS))
    raised = []
    for prompt, is_failing in unsettled(prompts):
        assert prompt.last_checked
        what = "did not pass its checks" if is_failing else "has audit findings"
        message = f"{prompt.agent}: “{prompt.title[:60]}” {what}."
        raised.append(Alert("turns", prompt.last_checked.id, message))
    return Response(Alerts(any(prompt.is_working for prompt in prompts), raised), "")
