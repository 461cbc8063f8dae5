"""The doubtful places that the user has read and wants renamed too."""

from collections.abc import Sequence

from workbench.core.text import some
from workbench.core.tool import Context
from workbench.edits.rename_group import refusal
from workbench.files.walk import lies_in
from workbench.index.graph.naming import AskedName


class Accepted:
    def __init__(self, context: Context, places: Sequence[str]) -> None:
        """Each place is `path:line`, a file or a folder."""
        self._places: dict[str, tuple[str, int | None]] = {}
        for written in places:
            path, line = AskedName.parse(written).place or (written, None)
            self._places[written] = str(context.roots.resolve(path, own_only=True).path), line
        self._unused = set(places)

    def take(self, path: str, line: int) -> bool:
        """Whether a doubtful use is accepted. The places that cover it count as used."""
        covering = [
            written
            for written, (scope, only_line) in self._places.items()
            if lies_in(scope, path) and only_line in (None, line)
        ]
        self._unused.difference_update(covering)
        return bool(covering)

    def refuse_unused(self) -> None:
        """Refuse an accepted place that matched no doubt: it is mistyped, or has moved."""
        if self._unused:
            raise refusal(
                f"No doubtful use can be renamed at {some(sorted(self._unused))}. "
                "Preview without `accept`, and take the places from that list."
            )
