"""The panes. Each is imported when it is first shown, so that the first screen comes at once."""

from importlib import import_module
from typing import NamedTuple

from workbench.screens.pane import Pane


class PaneEntry(NamedTuple):
    title: str
    key: str
    package: str

    def load(self) -> type[Pane]:
        module = import_module(f"workbench.screens.{self.package}.pane")
        pane: type[Pane] = getattr(module, f"{self.title}Pane")
        return pane


PANES = {
    "search": PaneEntry("Search", "f2", "search"),
    "symbols": PaneEntry("Symbols", "f3", "symbols"),
    "turns": PaneEntry("Turns", "f4", "turns"),
    # Users' configs know it as `show_cargo`.
    "cargo": PaneEntry("Tests", "f5", "testing"),
}
