"""One-line widgets: a row of choices, and a line of text."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget

from workbench.screens.labels import Piece, label


class Bar(Widget):
    def __init__(self, *pieces: Piece, id: str) -> None:
        super().__init__(id=id)
        self.text = label(*pieces)

    def show(self, *pieces: Piece) -> None:
        before, self.text = self.text, label(*pieces)
        if before != self.text:
            self.refresh(layout=before.cell_len != self.text.cell_len)

    def get_content_width(self, container: Size, viewport: Size) -> int:
        return self.text.cell_len

    def render(self) -> Text:
        return self.text


class Choices(Bar):
    @dataclass
    class Picked(Message):
        choices: "Choices"
        choice: str

        @property
        def control(self) -> "Choices":
            return self.choices

    def __init__(self, options: Mapping[str, Text], *, id: str) -> None:
        super().__init__(id=id)
        self.offer(options, next(iter(options), ""))

    def offer(self, options: Mapping[str, Text], chosen: str) -> None:
        self._options = {name: label(" ", text, " ") for name, text in options.items()}
        self.mark(chosen)

    def mark(self, chosen: str) -> None:
        texts = self._options.items()
        self.show(*((text.plain, "chosen") if name == chosen else text for name, text in texts))

    def on_click(self, event: events.Click) -> None:
        if (name := _clicked(self._options, event)) is not None:
            self.post_message(self.Picked(self, name))


class KeyBar(Bar):
    """The footer. Textual's own mounts a widget a key at each change of focus, which is slow."""

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self._keys: dict[str, Text] = {}

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda screen: self._list_keys())

    def on_resize(self) -> None:
        self._list_keys()

    def on_click(self, event: events.Click) -> None:
        if key := _clicked(self._keys, event):
            self.app.simulate_key(key)

    def _list_keys(self) -> None:
        gap = "  " if self.screen.has_class("-wide") else ""
        by_action: dict[str, Binding] = {}
        for active in self.screen.active_bindings.values():
            if active.binding.show:
                by_action.setdefault(active.binding.action, active.binding)
        last = ("edit", "copy_place", "help", "leave")
        bindings = sorted(by_action.values(), key=lambda binding: binding.action in last)
        texts = {
            each: label(" ", (self.app.get_key_display(each), "key"), f" {each.description}{gap}")
            for each in bindings
        }
        for each in reversed(bindings):
            is_crowded = sum(text.cell_len for text in texts.values()) > self.app.size.width
            if is_crowded and each.action != "help":
                del texts[each]
        self._keys = {each.key: text for each, text in texts.items()}
        self.text = label(*texts.values())
        self.refresh()


def _clicked(parts: Mapping[str, Text], click: events.Click) -> str | None:
    edges = accumulate(text.cell_len for text in parts.values())
    return next((name for name, edge in zip(parts, edges, strict=True) if click.x < edge), None)
