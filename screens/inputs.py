"""Text fields."""

from textual import events
from textual.binding import Binding
from textual.widgets import Input

from workbench.core.text import printable
from workbench.screens.lines import Lines


class InputField(Input):
    """The up and down keys steer a list, so that typing and choosing need no change of focus."""

    BINDINGS = [
        Binding("up", "steer('up')", show=False),
        Binding("down", "steer('down')", show=False),
        Binding("pageup", "steer('page_up')", show=False),
        Binding("pagedown", "steer('page_down')", show=False),
    ]

    def __init__(
        self, placeholder: str, steers: Lines | None, *, id: str, max_length: int = 0
    ) -> None:
        super().__init__(placeholder=placeholder, id=id, max_length=max_length, compact=True)
        # A blinking cursor would wake an idle app twice a second.
        self.cursor_blink = False
        self.steered = steers

    def check_consume_key(self, key: str, character: str | None) -> bool:
        """Textual finds no character for "slash", so the footer would offer a key that types."""
        return key == "slash" or super().check_consume_key(key, character)

    def action_steer(self, direction: str) -> None:
        if self.steered:
            self.steered.action_move(direction)

    def on_paste(self, event: events.Paste) -> None:
        event.text = printable(event.text.replace("\r", "\n"))
