"""What the four panes have in common."""

from collections.abc import Callable, Sequence
from typing import Any

from rich.text import Text
from textual.widget import Widget

from workbench.core.rendering import relative
from workbench.core.response import Response
from workbench.core.text import printable
from workbench.screens.keys import key
from workbench.screens.labels import Place
from workbench.screens.lines import Lines
from workbench.screens.requests import Channel, Requests

TYPING_PAUSE_SECONDS = 0.06
NO_PLACE = "Select something that has a place in a file first."


class Pane(Widget):
    BINDINGS = [
        key("e", "edit", "Edit", "Open the place in $EDITOR"),
        key("y", "copy_place", "Copy", "Copy the location, with the problem there"),
    ]

    def __init__(self, requests: Requests, *, id: str) -> None:
        super().__init__(id=id)
        self.requests = requests
        self.cwd = requests.workbench.roots.cwd
        self.last_focused: Widget | None = None

    def channel(self) -> Channel:
        return Channel(self.requests, self)

    def shorten(self, path: str) -> str:
        return relative(path, self.cwd)

    def activate(self) -> None:
        """It has come to the front, where it may have missed any change."""
        (self.last_focused or self.first_focus()).focus()
        self.files_changed()
        self.journal_changed()

    def open_branch(self, base: str) -> None:
        """Show all that changed since the branch left `base`, if this pane can."""

    def first_focus(self) -> Widget:
        raise NotImplementedError

    def main_place(self) -> Place | None:
        """The place that counts while the focus is not in a list or a viewer."""
        return None

    def text_for_the_agent(self) -> str | None:
        """What is copied below the location, such as a failure's output."""
        return None

    def work_under_way(self) -> str | None:
        """What quitting would stop, such as "The tests are running"."""
        return None

    def files_changed(self) -> None:
        """Called while it is in front."""

    def any_file_changed(self) -> None:
        """Likewise for a file that is no source, such as a manifest or data."""

    def journal_changed(self) -> None:
        """Called while it is in front."""

    def tell(self, message: str, *, failed: bool = False) -> None:
        self.notify(printable(message), severity="error" if failed else "information", markup=False)

    def tell_outcome(self, response: Response[Any]) -> None:
        causes = (d.for_a_person for d in response.diagnostics if d.message == response.summary)
        self.tell(next(causes, response.summary), failed=not response.ok)

    def ask(
        self,
        title: str,
        lines: Sequence[Text],
        accept: str = "",
        then: Callable[[], object] | None = None,
    ) -> None:
        """With nothing to `accept`, it is only a page to read."""
        from workbench.screens.dialogs import Page

        def answered(is_accepted: bool | None) -> None:
            if is_accepted and accept and then:
                then()

        self.app.push_screen(Page(self.requests, title, lines, accept), answered)

    def on_descendant_focus(self) -> None:
        self.last_focused = self.screen.focused if self.has_focus_within else self.last_focused

    def action_edit(self) -> None:
        from workbench.screens.editor import edit

        if (place := self._focused_place()) is None:
            self.tell(NO_PLACE)
            return
        if failure := edit(self.app, place):
            self.tell(failure, failed=True)
        self.files_changed()

    def action_copy_place(self) -> None:
        place, text = self._focused_place(), self.text_for_the_agent()
        lines = [each for each in (place and place.shown(self.cwd), text) if each]
        if lines:
            self.app.copy_to_clipboard(printable("\n".join(lines)))
            self.tell(f"Copied {lines[0][:200]}{' with its problem' if lines[1:] else ''}")
        else:
            self.tell(NO_PLACE)

    def _focused_place(self) -> Place | None:
        focused = self.screen.focused
        return (focused.place if isinstance(focused, Lines) else None) or self.main_place()
