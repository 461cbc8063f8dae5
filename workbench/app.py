"""The Textual app: wiring only."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rich.theme
from textual import events, on
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding
from textual.containers import Horizontal
from textual.screen import Screen
from textual.theme import Theme

from workbench.core.diagnostics import Diagnostic, unknown_name
from workbench.core.response import Response
from workbench.core.text import printable
from workbench.screens.bars import Choices, KeyBar
from workbench.screens.catalog import PANES
from workbench.screens.key_order import KeyOrder
from workbench.screens.keys import declared, key
from workbench.screens.labels import paragraphs
from workbench.screens.pane import Pane
from workbench.screens.requests import Requests
from workbench.screens.status import StatusLine
from workbench.screens.tabs import Tabs
from workbench.screens.themes import THEMES, styles_of
from workbench.service import preferences
from workbench.service.changes import ChangeFeed
from workbench.service.workbench import Workbench

if TYPE_CHECKING:
    from workbench.service.changes import Pulse

STYLES = Path(__file__).parent / "styles"


class WorkbenchApp(App[None], inherit_bindings=False):
    TITLE = "workbench"
    AUTO_FOCUS = None
    ALLOW_SELECT = False
    ALLOW_IN_MAXIMIZED_VIEW = "#top, #keys"
    CSS_PATH = STYLES / "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    BINDINGS = [
        *(key(e.key, f"show('{name}')", None, f"Go to {e.title}") for name, e in PANES.items()),
        key("f1,question_mark", "help", "Help", "Show the keys"),
        key("ctrl+p", "command_palette", None, "Open the command palette", priority=True),
        key("f9", "next_theme", None, "Next theme: dark, light, the terminal's"),
        key("ctrl+z", "suspend_process", None, "Suspend to the shell"),
        key("q", "leave", "Quit", "Quit, asking first if something runs"),
        key("ctrl+q", "quit", None, "Quit at once", priority=True),
        Binding("ctrl+c", "leave", show=False, priority=True),
    ]

    def __init__(self, workbench: Workbench, base: str | None = None) -> None:
        """With `base`, it opens on the review of the branch."""
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.requests = Requests(workbench)
        self.panes: dict[str, Pane] = {}
        self._is_asking_to_quit = False
        self._config = workbench.config().ui
        self._tabs = Tabs(self.requests, self._config.keys)
        self._base = base
        if base:
            self._tabs.bring_to_front("turns")
        self._feed = ChangeFeed(workbench)
        self._status = StatusLine(workbench.roots.project, id="status")
        self._key_order = KeyOrder(self, super().on_event)
        self._tree_version: int | None = None
        self._told: set[Diagnostic] = set()
        for theme in THEMES:
            self.register_theme(theme)
        wanted = preferences.chosen_theme(self._config.theme) or "dark"
        known = wanted if wanted in self.available_themes else "dark"
        self._first_theme = "terminal" if self.no_color else known
        self.set_reactive(App.theme, self._first_theme)
        self.stylesheet.set_variables(self.get_css_variables())

    @property
    def pane(self) -> Pane:
        return self.panes[self._tabs.front]

    def compose(self) -> ComposeResult:
        self.set_keymap(self._config.keys)
        self._restyle()
        with Horizontal(id="top"):
            yield self._tabs
            yield self._status
        yield self._tabs.first_steps
        yield self._new_pane(self._tabs.front)
        yield KeyBar(id="keys")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self._key_order.take(event)
        else:
            await super().on_event(event)

    def on_mount(self) -> None:
        if self._base:
            self.pane.open_branch(self._base)
        self.pane.activate()
        self._tabs.look_for_failures()

    def on_ready(self) -> None:
        self.theme_changed_signal.subscribe(self, self._on_new_theme)
        on_tree = partial(self.call_later, self._tree_changed)
        on_journal = partial(self.call_later, self._journal_changed)
        self.requests.spawn(partial(self._feed.follow_tree, on_tree))
        self.requests.spawn(partial(self._feed.follow_journal, on_journal))
        for problem in self._config_problems():
            self.notify(printable(problem), severity="warning", markup=False, timeout=15)

    def on_unmount(self) -> None:
        self.stop_working()

    def stop_working(self) -> None:
        self._feed.stop()
        self.requests.close()

    def _journal_changed(self) -> None:
        self.pane.journal_changed()
        self._tabs.look_for_failures()

    def _tell_once(self, response: Response[Any]) -> None:
        for note in response.diagnostics:
            if note.severity != "info" and note not in self._told:
                self._told.add(note)
                self.notify(printable(note.for_a_person), severity=note.severity, markup=False)

    def _tree_changed(self, response: "Response[Pulse]") -> None:
        self._status.show_pulse(response)
        self._tell_once(response)
        version = response.data.version if response.data else None
        if version != self._tree_version:
            self._tree_version = version
            self.pane.files_changed()
        else:
            self.pane.any_file_changed()

    @on(Choices.Picked, "#tabs")
    async def _pick_tab(self, picked: Choices.Picked) -> None:
        await self.action_show(picked.choice)

    async def action_show(self, name: str) -> None:
        self.screen.minimize()
        self.pane.display = False
        if name not in self.panes:
            await self.screen.mount(self._new_pane(name))
        self._tabs.bring_to_front(name)
        self.pane.display = True
        self.pane.activate()

    def action_leave(self) -> None:
        """Asked twice, it does not ask again."""
        work = next(filter(None, (pane.work_under_way() for pane in self.panes.values())), None)
        if work is None or self._is_asking_to_quit:
            self.exit()
            return

        def answered(is_accepted: bool | None) -> None:
            self._is_asking_to_quit = False
            if is_accepted:
                self.exit()

        from workbench.screens.dialogs import Page

        self._is_asking_to_quit = True
        question = paragraphs(f"{work}. Stop that and quit?")
        self.push_screen(Page(self.requests, "Quit", question, "Quit"), answered)

    def action_help(self) -> None:
        from workbench.screens.dialogs import Page
        from workbench.screens.help import help_lines

        lines = list(help_lines(self, self._tabs.front, self._config.keys))
        self.push_screen(Page(self.requests, "Keys", lines))

    def action_next_theme(self) -> None:
        names = [theme.name for theme in THEMES]
        following = dict(zip(names, [*names[1:], names[0]], strict=True))
        self.theme = following.get(self.theme, names[0])

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is not self.screen_stack[0]:
            return
        yield SystemCommand("Choose a theme", "", self.search_themes)
        own = declared([*self.pane.BINDINGS, *Pane.BINDINGS])
        for owner, bindings in ((self.pane, own), (self, declared(self.BINDINGS))):
            for binding in bindings:
                if binding.id != "command_palette" and binding.key != "escape":
                    action = partial(self.run_action, binding.action, owner)
                    yield SystemCommand(binding.tooltip, "", action)

    def _new_pane(self, name: str) -> Pane:
        self.panes[name] = PANES[name].load()(self.requests, id=name)
        return self.panes[name]

    def _restyle(self) -> None:
        styles = styles_of(self.current_theme, self.theme_variables)
        self.console.push_theme(rich.theme.Theme(styles))

    def _on_new_theme(self, theme: Theme) -> None:
        self._restyle()
        for screen in self.screen_stack:
            screen.query("*").refresh()
        if theme.name != self._first_theme:
            self._first_theme = ""
            preferences.remember_theme(theme.name, self._config.theme)

    def _config_problems(self) -> Iterable[str]:
        if (theme := self._config.theme) and theme not in self.available_themes:
            yield unknown_name("theme", theme, list(self.available_themes))
        if self._config.keys:
            from workbench.screens.help import key_groups

            known = [b.id or "" for group in key_groups(self, "").values() for b in group]
            unknown = (name for name in self._config.keys if name not in known)
            yield from (unknown_name("action in [ui.keys]", name, known) for name in unknown)
