"""Boxes over a pane: a question, a list to pick from, a page to read."""

from collections.abc import Sequence
from functools import partial
from typing import Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen

from workbench.screens.bars import Choices
from workbench.screens.inputs import InputField
from workbench.screens.labels import label
from workbench.screens.lines import Lines
from workbench.screens.requests import Requests
from workbench.screens.rows import Row, RowList
from workbench.screens.viewer import Viewer

T = TypeVar("T")
R = TypeVar("R")


class Question(ModalScreen[bool]):
    """A box, and below it the answers. With nothing to `accept`, it can only be closed."""

    AUTO_FOCUS = "Lines"
    BINDINGS = [
        Binding("y", "answer(True)"),
        Binding("n,escape,q,f1,question_mark", "answer(False)"),
    ]

    def __init__(self, box: Lines, accept: str | None) -> None:
        super().__init__()
        options = {"no": label(("esc", "key"), " Cancel" if accept else " Close")}
        if accept:
            options = {"yes": label(("y", "key"), f" {accept}"), **options}
        self.dialog = Vertical(box, Choices(options, id="answers"), classes="dialog")

    def compose(self) -> ComposeResult:
        yield self.dialog

    def on_choices_picked(self, picked: Choices.Picked) -> None:
        picked.stop()
        self.dismiss(picked.choice == "yes")

    def action_answer(self, answer: bool) -> None:
        self.dismiss(answer)


class Page(Question):
    """Text to read. With `accept` it is a question, and its result is the answer."""

    def __init__(
        self, requests: Requests, title: str, lines: Sequence[Text], accept: str | None = None
    ) -> None:
        self._viewer = Viewer(title, requests, id="page")
        self._heading, self._lines = title, lines
        super().__init__(self._viewer, accept)

    def on_mount(self) -> None:
        self._viewer.show_text(self._heading, self._lines)
        self.watch(self._viewer, "virtual_size", self._fit)

    def _fit(self) -> None:
        self.dialog.styles.height = self._viewer.virtual_size.height + 3


class _ListDialog(ModalScreen[R | None], Generic[T, R]):
    AUTO_FOCUS = "Lines"
    BINDINGS = [Binding("escape,q", "dismiss")]
    KEYS = "enter Choose · esc Cancel"

    def __init__(self, title: str, rows: Sequence[Row[T]], *, id: str = "picker") -> None:
        super().__init__()
        self._list: RowList[T] = RowList(title, id=id)
        self._rows = rows

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.styles.height = len(self._rows) + 2
            yield self._list

    def on_mount(self) -> None:
        self._list.set_subtitle(self.KEYS)
        self._list.show(self._rows)


class Picker(_ListDialog[T, T]):
    def on_row_list_chosen(self) -> None:
        self.dismiss(self._list.value)


class Checklist(_ListDialog[str, list[str]]):
    BINDINGS = [Binding("space", "tick", priority=True)]
    KEYS = "space Tick · enter Done · esc Cancel"

    def __init__(self, title: str, names: Sequence[str], ticked: Sequence[str]) -> None:
        rows = [Row(name, partial(self._text, name), name) for name in names]
        super().__init__(title, rows, id="checklist")
        self._names, self._ticked = names, set(ticked)

    def action_tick(self) -> None:
        self._ticked ^= {self._list.value or ""}
        self._list.refresh()

    def on_row_list_chosen(self) -> None:
        self.dismiss([name for name in self._names if name in self._ticked])

    def _text(self, name: str) -> Text:
        return label(("✓ ", "good") if name in self._ticked else ("○ ", "muted"), name)


class TextQuestion(ModalScreen[str | None]):
    AUTO_FOCUS = "Input"
    BINDINGS = [Binding("escape", "dismiss")]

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
