"""The tab bar, which also calls the user to a pane: by a badge, the bell and the title."""

from collections.abc import Mapping
from typing import Any

from workbench.core.diagnostics import Fault
from workbench.core.response import Response
from workbench.core.text import count, printable
from workbench.screens.bars import Bar, Choices
from workbench.screens.catalog import PANES
from workbench.screens.labels import label
from workbench.screens.requests import Channel, Requests
from workbench.service.alerts import Alerts, Lookout

FIRST_STEPS = " Nothing is set up. Run `workbench setup`, and {} reviews your agents' work."


class Tabs(Choices):
    def __init__(self, requests: Requests, keymap: Mapping[str, str]) -> None:
        super().__init__({}, id="tabs")
        self._keys = {n: keymap.get(f"show_{n}", entry.key).upper() for n, entry in PANES.items()}
        self._titles = {name: entry.title for name, entry in PANES.items()}
        self._lookout = Lookout(requests.workbench)
        self._looking = Channel(requests, self)
        self._first_look = self._lookout.first_look()
        alerts = self._first_look.data or Alerts()
        self.front = "turns" if alerts.is_agent_at_work else next(iter(PANES))
        self.first_steps = Bar(FIRST_STEPS.format(self._keys["turns"]), id="first-steps")
        self._window_title = f"workbench: {requests.workbench.roots.project.name}"
        self._shown_title = ""
        self._told: set[str] = set()
        self._raised = alerts.raised
        self._take(alerts)

    def on_mount(self) -> None:
        self._tell_faults(self._first_look)
        self._title_window()

    def bring_to_front(self, name: str) -> None:
        self.front = name
        self._label()

    def look_for_failures(self) -> None:
        self._looking.when_free(lambda: self._looking.start(self._lookout.look, self._looked))

    def _looked(self, response: Response[Alerts]) -> None:
        self._tell_faults(response)
        if response.data:
            self._take(response.data)
            self._title_window()

    def _tell_faults(self, response: Response[Any]) -> None:
        """A damaged journal is told only to whoever reads it first."""
        for note in response.diagnostics:
            if note.code == Fault.STATE_UNAVAILABLE and note.message not in self._told:
                self._told.add(note.message)
                self.notify(printable(note.message), severity="error", markup=False, timeout=15)

    def _take(self, alerts: Alerts) -> None:
        known, self._raised = {alert.key for alert in self._raised}, alerts.raised
        for alert in (each for each in alerts.raised if each.key not in known):
            if alert.pane == "turns":
                self.app.bell()
            if alert.pane != self.front:
                message = f"{alert.message.removesuffix('.')}. {self._keys[alert.pane]} shows it."
                self.notify(printable(message), severity="error", markup=False)
        self.first_steps.display = not alerts.is_set_up
        self._titles["cargo"] = "Cargo" if alerts.is_cargo_only else "Tests"
        self._label()

    def _title_window(self) -> None:
        waiting = sum(alert.pane == "turns" for alert in self._raised)
        need = f"({count(waiting, 'agent needs', 'agents need')} you) " if waiting else ""
        title = label(need, self._window_title).plain
        # Textual has no call that sets the terminal's title.
        if title != self._shown_title and (driver := self.app._driver):
            self._shown_title = title
            driver.write(f"\x1b]2;{title}\x1b\\")

    def _label(self) -> None:
        badges = {alert.pane for alert in self._raised}
        tabs = {
            name: label(
                (self._keys[name], "muted"), f" {title}", (" ✗" * (name in badges), "error")
            )
            for name, title in self._titles.items()
        }
        self.offer(tabs, self.front)
