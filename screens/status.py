"""The status line: the root, and how far the index has come."""

from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from workbench.core.response import Response
from workbench.core.text import count
from workbench.screens.bars import Bar
from workbench.screens.labels import label, sign

if TYPE_CHECKING:
    from workbench.service.changes import Pulse


class StatusLine(Bar):
    def __init__(self, root: Path, *, id: str) -> None:
        super().__init__(("reading…", "muted"), id=id)
        home = Path.home()
        self._root = f"~/{root.relative_to(home)}" if home in root.parents else str(root)

    def show_pulse(self, response: "Response[Pulse]") -> None:
        if (pulse := response.data) is None:
            self.show(sign("error"), ("no index", "error"))
        elif pulse.pending:
            self.show((f"indexing {pulse.files - pulse.pending:,}/{pulse.files:,}", "warning"))
        elif pulse.skipped:
            self.show(sign("warning"), f"{count(pulse.files, 'file')}, {pulse.skipped:,} skipped")
        else:
            self.show((f"{count(pulse.files, 'file')} indexed", "muted"))

    def render(self) -> Text:
        room = max(8, self.size.width - self.text.cell_len - 4)
        root = self._root if len(self._root) <= room else f"…{self._root[1 - room :]}"
        return label((root, "path"), "  ", self.text, " ")
