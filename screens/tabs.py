"""The tab bar, which also calls the user to a pane in which something failed."""

from collections.abc import Mapping
from typing import Any

from workbench.core.diagnostics import Fault
from workbench.core.response import Response
from workbench.core.text import printable
from workbench.screens.bars import Choices
from workbench.screens.catalog import PANES
from workbench.screens.labels import label
from workbench.screens.requests import Channel, Requests
from workbench.service.alerts import Alerts, Lookout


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
        self._told: set[str] = set()
        self._known = set(alerts.raised)
        self._badges = {alert.pane for alert in alerts.raised}
        self._take(alerts)

    def on_mount(self) -> None:
        self._tell_faults(self._first_look)

    def bring_to_front(self, name: str) -> None:
        self.front = name
        self._label()

    def look_for_failures(self) -> None:
        self._looking.when_free(lambda: self._looking.start(self._lookout.look, self._looked))

    def _looked(self, response: Response[Alerts]) -> None:
        self._tell_faults(response)
        if response.data:
            self._take(response.data)

    def _tell_faults(self, response: Response[Any]) -> None:
        """A damaged journal is told only to whoever reads it first."""
        for note in response.diagnostics:
            if note.code == Fault.STATE_UNAVAILABLE and note.message not in self._told:
                self._told.add(note.message)
                self.notify(printable(note.message), severity="error", markup=False, timeout=15)

    def _take(self, alerts: Alerts) -> None:
        known, self._known = self._known, set(alerts.raised)
        self._badges &= {alert.pane for alert in alerts.raised}
        for alert in alerts.raised:
            if alert not in known and alert.pane != self.front:
                self._badges.add(alert.pane)
                message = f"{alert.message} {self._keys[alert.pane]} shows it."
                self.notify(printable(message), severity="error", markup=False)
        self._titles["cargo"] = "Cargo" if alerts.is_cargo_only else "Tests"
        self._label()

    def _label(self) -> None:
        self._badges.discard(self.front)
        tabs = {
            name: label(
                (self._keys[name], "muted"), f" {title}", (" ✗" * (name in self._badges), "error")
            )
            for name, title in self._titles.items()
        }
        self.offer(tabs, self.front)
