"""Driving the real app against the real service. Nothing here sleeps for a fixed time."""

import asyncio
import sys
import time
from contextlib import contextmanager

from textual import events

from workbench.app import WorkbenchApp
from workbench.screens.catalog import PANES
from workbench.screens.testing.verdict import VerdictBox
from workbench.screens.viewer import Viewer
from workbench.service.workbench import Workbench

SMALL, LARGE = (80, 24), (160, 48)


@contextmanager
def app_on(root, base=None):
    options = {"long_lived": True, "journal_calls": False, "daemon": "never"}
    with Workbench.opening(root, **options) as workbench:
        yield WorkbenchApp(workbench, base)


def hold_still(monkeypatch):
    """Fix what differs between runs and machines: times, durations and the toolchain."""
    fixed = {"clock": "09:30:00", "age": "2m", "duration": "12 ms"}
    for entry in PANES.values():
        entry.load()
    for name, module in list(sys.modules.items()):
        for function, text in fixed.items():
            if name.startswith("workbench.screens.") and hasattr(module, function):
                monkeypatch.setattr(module, function, lambda *arguments, text=text: text)

    def with_fixed_toolchain(box, subtitle):
        *before, toolchain = subtitle.split(" · ")
        Viewer.set_subtitle(box, " · ".join([*before, toolchain and "rustc 1.0.0"]))

    monkeypatch.setattr(VerdictBox, "set_subtitle", with_fixed_toolchain)


def drive(root, flow, size=LARGE, base=None):
    async def run(app):
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(pilot)
            await user.settle()
            await flow(user)

    with app_on(root, base) as app:
        asyncio.run(run(app))


class User:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.leaves_running = None
        """A channel whose answer is not waited for."""

    @property
    def pane(self):
        return self.app.pane

    async def settle(self):
        """An answer may lead to another question, so wait for two quiet rounds."""
        channels = self.app.requests.channels
        for _ in range(2):
            await self.until(lambda: all(not c.busy or c is self.leaves_running for c in channels))

    async def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        await self.pilot.pause()
        while not condition():
            assert time.monotonic() < deadline, f"it never came true:\n{self.screen()}"
            await self.pilot.pause(0.01)

    async def sees(self, words, within=None):
        await self.until(lambda: words in self.screen(within))
        await self.settle()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text):
        await self.pilot.press(*("enter" if letter == "\n" else letter for letter in text))
        await self.settle()

    async def paste(self, text):
        """In one piece, which is quicker, and leaves no trace of an answer to half of it."""
        self.app.post_message(events.Paste(text))
        await self.until(lambda: self.app.focused.value == text)
        await self.settle()

    async def click(self, words, times=1):
        lines = self.screen().split("\n")
        y = next(number for number, line in enumerate(lines) if words in line)
        await self.pilot.click(offset=(lines[y].index(words), y), times=times)
        await self.settle()

    def screen(self, within=None):
        """The text that is drawn, on the whole screen or in one widget's box."""
        strips = self.app.screen._compositor.render_strips()
        if within:
            box = self.app.screen.query_one(within).region
            strips = [strip.crop(box.x, box.right) for strip in strips[box.y : box.bottom]]
        return "\n".join(strip.text for strip in strips)

    def selected(self, within):
        return next(line for line in self.screen(within).split("\n") if "▌" in line)

    def marked(self, within, style):
        """The pieces of a box that are drawn in one of the named styles."""
        wanted, box = self.app.console.get_style(style), self.app.screen.query_one(within)
        segments = (s for y in range(box.size.height) for s in box.render_line(y))
        return "".join(s.text for s in segments if s.style.bgcolor == wanted.bgcolor)
