"""The panes. Each is imported when it is first shown, so that the first screen comes at once."""

from importlib import import_module
from typing import NamedTuple

from workbench.screens.pane import Pane


class PaneEntry(NamedTuple):
    title: str
    key: str

    def load(self) -> type[Pane]:
        module = import_module(f"workbench.screens.{self.title.lower()}.pane")
        pane: type[Pane] = getattr(module, f"{self.title}Pane")
        return pane


PANES = {
    "search": PaneEntry("Search", "f2"),
    "symbols": PaneEntry("Symbols", "f3"),
    "turns": PaneEntry("Turns", "f4"),
    "cargo": PaneEntry("Cargo", "f5"),
}
