"""What the UI must know of agents and tests, whichever pane is in front."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.core.config_files import PROJECT_CONFIG
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.journal import history, test_runs
from workbench.journal.database import Journal, journal_path
from workbench.service.inbox import Agent, inbox
from workbench.service.prompts import prompts_of
from workbench.service.workbench import Call, Workbench
from workbench.turns.tracking.agent_turn import root_key

MAX_WATCHED_TURNS = 200


class Alert(NamedTuple):
    pane: str
    key: object
    """Tells one need or failure from the next."""
    message: str


class Alerts(NamedTuple):
    is_agent_at_work: bool = False
    is_cargo_only: bool = False
    raised: Sequence[Alert] = ()
    is_set_up: bool = True


class Lookout:
    def __init__(self, workbench: Workbench) -> None:
        self._workbench = workbench
        self._newest_runs: object = None
        self._is_cargo_only: bool | None = None
        self._test_alerts: list[Alert] = []

    def first_look(self) -> Response[Alerts]:
        """Quick enough for start-up, since it only guesses at the runners."""

        def look(context: Context) -> Alerts:
            self._newest_runs = newest_runs(context)
            has_manifest = (context.roots.project / "Cargo.toml").exists()
            return _of_turns(context)._replace(is_cargo_only=has_manifest)

        return self._workbench.ask(look)

    def look(self, call: Call) -> Response[Alerts]:
        return self._workbench.ask(self._look, call)

    def _look(self, context: Context) -> Alerts:
        runs = newest_runs(context)
        if self._is_cargo_only is None or runs != self._newest_runs:
            self._look_at_tests(context, has_run=runs != self._newest_runs)
            self._newest_runs = runs
        turns = _of_turns(context)
        raised = [*turns.raised, *self._test_alerts]
        return turns._replace(is_cargo_only=bool(self._is_cargo_only), raised=raised)

    def _look_at_tests(self, context: Context, *, has_run: bool) -> None:
        from workbench.proof.report import evidence_of
        from workbench.runners.table import projects_at

        self._is_cargo_only = False
        found = projects_at(context, context.roots.project)
        self._is_cargo_only = {project.runner for project in found.projects} == {"cargo"}
        report = evidence_of(found.tree, found.projects, found.scope).data if has_run else None
        self._test_alerts = [
            Alert("cargo", (each.path, each.latest_run), f"A run of {each.runner} failed.")
            for each in (report.projects if report else ())
            if each.verdict == "failed"
        ]


def newest_runs(context: Context) -> object:
    has_journal = journal_path().exists()
    return test_runs.newest_id(context.resources.get(Journal)) if has_journal else None


def _of_turns(context: Context) -> Alerts:
    prompts = []
    agents: list[Agent] = []
    if journal_path().exists():
        with context.resources.get(Journal).reading() as connection:
            headers = history.headers(connection, root_key(context), None, MAX_WATCHED_TURNS)
        prompts = prompts_of(headers)
        agents = inbox(context, prompts)
    raised = [
        Alert("turns", (each.prompt.id, each.since), f"{each.prompt.agent}: {each.need[:100]}")
        for each in agents
        if each.need
    ]
    is_at_work = any(each.need or each.state in ("working", "retrying") for each in agents)
    configs = (context.roots.project / name for name in (PROJECT_CONFIG, ".pi/edit-hooks.json"))
    is_set_up = bool(prompts) or any(each.exists() for each in configs)
    return Alerts(is_at_work, raised=raised, is_set_up=is_set_up)
