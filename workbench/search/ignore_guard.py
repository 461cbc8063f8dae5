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


@contextmanager
def guarded(context: Context, scopes: Iterable[Scope]) -> Iterator[Context]:
    folders = [scope for scope in scopes if scope.is_folder]
    for scope in folders:
        ignore_rules.refuse_endless(ignore_rules.rules_above(scope.path / "any"))
    is_over = CancelToken()
    refusals: list[ToolError] = []

    def refuse() -> None:
        if refusals:
            raise refusals[0]

    def look() -> None:
        try:
            with suppress(Cancelled):
                for scope in folders:
                    walk(scope.path, cancel=is_over)
        except ToolError as error:
            refusals.append(error)

    timer = threading.Timer(WALK_AFTER_SECONDS, look)
    timer.start()
    try:
        yield replace(context, cancel=CancelToken(context.cancel.check, refuse))
    finally:
        is_over.cancel()
        timer.cancel()
        timer.join()
