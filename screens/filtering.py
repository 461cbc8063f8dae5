"""The line that filters whichever list had the focus."""

from typing import Any

from textual.binding import Binding
from textual.widgets import Input

from workbench.screens.inputs import InputField
from workbench.screens.rows import RowList


class FilterField(InputField):
    """It is seen only while it is typed in or holds a filter. Enter keeps that, Escape drops it."""

    BINDINGS = [Binding("escape", "drop", show=False)]

    def __init__(self, *, id: str) -> None:
        super().__init__("Filter: enter keeps it, esc drops it", None, id=id, max_length=200)
        self.display = False
        self._rows: RowList[Any] | None = None

    def open(self, default: RowList[Any]) -> None:
        focused = self.screen.focused
        rows = focused if isinstance(focused, RowList) else default
        if rows is not self._rows:
            self.drop()
        self._rows = self.steered = rows
        self.display = True
        self.focus()

    def drop(self) -> None:
        if self._rows and self._rows.filter_text:
            row = self._rows.current
            self._rows.set_filter("")
            if row:
                self._rows.select(row.key)
        self.value, self.display = "", False

    def action_drop(self) -> None:
        if self._rows:
            self._rows.focus()
        self.drop()

    def on_input_changed(self, change: Input.Changed) -> None:
        change.stop()
        if self._rows and self._rows.filter_text != self.value.strip():
            self._rows.set_filter(self.value)

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        submitted.stop()
        if self._rows:
            self._rows.focus()
        self.display = bool(self.value)
