"""Boxes over a pane: a question, a list to pick from, a page to read."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from workbench.screens.bars import Choices
from workbench.screens.inputs import InputField
from workbench.screens.labels import label
from workbench.screens.requests import Requests
from workbench.screens.rows import Row, RowList
from workbench.screens.viewer import Viewer

T = TypeVar("T")


class Page(ModalScreen[bool]):
    """Text to read. With `accept` it is a question, and its result is the answer."""

    AUTO_FOCUS = "Lines"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)"),
        Binding("n,escape,q,f1,question_mark", "answer(False)"),
    ]

    def __init__(
        self, requests: Requests, title: str, lines: Sequence[Text], accept: str | None = None
    ) -> None:
        super().__init__()
        self._viewer = Viewer(title, requests, id="page")
        self._heading, self._lines, self._accept = title, lines, accept

    def compose(self) -> ComposeResult:
        options = {"no": label(("esc", "key"), " Cancel" if self._accept else " Close")}
        if self._accept:
            options = {"yes": label(("y", "key"), f" {self._accept}"), **options}
        with Vertical(classes="dialog"):
            yield self._viewer
            yield Choices(options, id="answers")

    def on_mount(self) -> None:
        self._viewer.show_text(self._heading, self._lines)
        self.watch(self._viewer, "virtual_size", self._fit)

    def _fit(self) -> None:
        self.query_one(".dialog").styles.height = self._viewer.virtual_size.height + 3

    def on_choices_picked(self, picked: Choices.Picked) -> None:
        picked.stop()
        self.dismiss(picked.choice == "yes")

    def action_answer(self, answer: bool) -> None:
        self.dismiss(answer)


class Picker(ModalScreen[T | None], Generic[T]):
    AUTO_FOCUS = "Lines"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss")]

    def __init__(self, title: str, rows: Sequence[Row[T]]) -> None:
        super().__init__()
        self._list: RowList[T] = RowList(title, id="picker")
        self._rows = rows

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.styles.height = len(self._rows) + 2
            yield self._list

    def on_mount(self) -> None:
        self._list.set_subtitle("enter Choose · esc Cancel")
        self._list.show(self._rows)

    def on_row_list_chosen(self) -> None:
        self.dismiss(self._list.value)


class TextQuestion(ModalScreen[str | None]):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, title: str, value: str) -> None:
        super().__init__()
        self._field = InputField("", None, id="answer")
        self._field.value = value
        self._field.border_title = label(title)
        self._field.border_subtitle = "enter Go on · esc Cancel"

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.styles.height = 3
            yield self._field

    def on_input_submitted(self) -> None:
        self.dismiss(self._field.value.strip())


class Checklist(ModalScreen[list[str] | None]):
    AUTO_FOCUS = "Lines"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "tick", priority=True),
        Binding("escape,q", "dismiss"),
    ]

    def __init__(self, title: str, names: Sequence[str], ticked: Sequence[str]) -> None:
        super().__init__()
        self._list: RowList[str] = RowList(title, id="checklist")
        self._names, self._ticked = names, set(ticked)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.styles.height = len(self._names) + 2
            yield self._list

    def on_mount(self) -> None:
        self._list.set_subtitle("space Tick · enter Done · esc Cancel")
        self._list.show([Row(name, partial(self._text, name), name) for name in self._names])

    def action_tick(self) -> None:
        self._ticked ^= {self._list.value or ""}
        self._list.refresh()

    def on_row_list_chosen(self) -> None:
        self.dismiss([name for name in self._names if name in self._ticked])

    def _text(self, name: str) -> Text:
        return label(("✓ ", "good") if name in self._ticked else ("○ ", "muted"), name)
