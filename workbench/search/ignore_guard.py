"""rg and ast-grep read an ignore file to its end, so one without an end must stop the search."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from workbench.core.cancel import Cancelled, CancelToken
from workbench.core.diagnostics import ToolError
from workbench.core.roots import Scope
from workbench.core.tool import Context
from workbench.files import ignore_rules
from workbench.files.walk import walk

# Most searches are over by then, and pay nothing for the walk that finds such a file.
WALK_AFTER_SECONDS = 0.75


class _Guard(CancelToken):
    def __init__(self, request: CancelToken) -> None:
        super().__init__()
        self.refusal: ToolError | None = None
        self._request = request

    def check(self) -> None:
        self._request.check()
        if self.refusal:
            raise self.refusal


@contextmanager
def guarded(context: Context, scopes: Iterable[Scope]) -> Iterator[Context]:
    folders = [scope for scope in scopes if scope.is_folder]
    for scope in folders:
        ignore_rules.refuse_endless(ignore_rules.rules_above(scope.path / "any"))
    guard, is_over = _Guard(context.cancel), CancelToken()

    def look() -> None:
        try:
            with suppress(Cancelled):
                for scope in folders:
                    walk(scope.path, cancel=is_over)
        except ToolError as error:
            guard.refusal = error

    timer = threading.Timer(WALK_AFTER_SECONDS, look)
    timer.start()
    try:
        yield replace(context, cancel=guard)
    finally:
        is_over.cancel()
        timer.cancel()
        timer.join()
