"""Keys take effect in the order they were typed.

Textual hands a letter straight to the focused field, while a bound key first bubbles up to the
app. When keys arrive together, as over ssh, letters would overtake the Backspace or F3 before them.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from textual import events
from textual.app import App
from textual.message_pump import MessagePump
from textual.widget import Widget

# A widget that the key closed never answers.
KEY_TIMEOUT_SECONDS = 1
# These move no focus, so repeats of one take the same way and need not wait for each other.
_OFTEN_HELD = ("j", "k", "up", "down", "left", "right", "pageup", "pagedown", "backspace")


class KeyOrder:
    def __init__(self, app: App[None], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app = app
        self._deliver = deliver
        self._waiting: deque[events.Key | events.Paste] = deque()
        self._under_way: asyncio.Task[None] | None = None

    async def take(self, event: events.Key | events.Paste) -> None:
        self._waiting.append(event)
        if self._under_way is None:
            await self._deliver_waiting()

    async def _deliver_waiting(self) -> None:
        self._under_way = None
        while self._waiting and self._under_way is None and self._app.screen_stack:
            event, target = self._waiting.popleft(), self._app.focused or self._app.screen
            is_safe = self._cannot_be_overtaken(event, target)
            await self._deliver(event)
            if not is_safe:
                # The app comes twice, since an action there only schedules a change of focus.
                route = [*target.ancestors_with_self, self._app]
                self._under_way = asyncio.create_task(self._follow(route))

    def _cannot_be_overtaken(self, event: events.Key | events.Paste, target: Widget) -> bool:
        if isinstance(event, events.Paste) or target.check_consume_key(event.key, event.character):
            return True
        following = self._waiting[0] if self._waiting else None
        return isinstance(following, events.Key) and following.key == event.key in _OFTEN_HELD

    async def _follow(self, route: Sequence[MessagePump]) -> None:
        for node in route:
            reached = asyncio.Event()
            if node.call_later(reached.set):
                with suppress(TimeoutError):
                    await asyncio.wait_for(reached.wait(), KEY_TIMEOUT_SECONDS)
        self._app.call_later(self._deliver_waiting)
