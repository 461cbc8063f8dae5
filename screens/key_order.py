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

# A widget that the key closed never answers.
PATIENCE_SECONDS = 1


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
        while self._waiting and self._under_way is None:
            event, target = self._waiting.popleft(), self._app.focused or self._app.screen
            is_text = isinstance(event, events.Paste) or target.check_consume_key(
                event.key, event.character
            )
            await self._deliver(event)
            if not is_text:
                # The app comes twice, since an action there only schedules a change of focus.
                route = [*target.ancestors_with_self, self._app]
                self._under_way = asyncio.create_task(self._follow(route))

    async def _follow(self, route: Sequence[MessagePump]) -> None:
        for node in route:
            reached = asyncio.Event()
            if node.call_later(reached.set):
                with suppress(TimeoutError):
                    await asyncio.wait_for(reached.wait(), PATIENCE_SECONDS)
        self._app.call_later(self._deliver_waiting)
