"""The list that leads to a file or symbol: the file tree, the finder's matches, or an impact."""

from collections.abc import Callable
from functools import partial

from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Progress
from workbench.screens.labels import label, paragraphs, problems, sign
from workbench.screens.pane import TYPING_PAUSE_SECONDS
from workbench.screens.requests import Channel, Requests
from workbench.screens.rows import Row, RowList
from workbench.screens.symbols.listings import Spot, file_rows, impact_rows, match_rows
from workbench.service.browsing import Browser, Impact, Symbols
from workbench.service.workbench import Call


class Navigator(RowList[Spot]):
    class FilesListed(RowList.ListEvent):
        pass

    def __init__(self, requests: Requests, shorten: Callable[[str], str], *, id: str) -> None:
        super().__init__("Files", id=id)
        self.showing_impact = False
        self._query = ""
        self._shorten = shorten
        self._browser = Browser(requests.workbench)
        self._asking = Channel(requests, self)
        self._filled = False

    def find(self, query: str) -> None:
        """With no query it shows the files."""
        self._query, self.showing_impact, self._filled = query.strip(), False, False
        self._load()

    def show_impact(self) -> None:
        self.showing_impact, self._filled = True, False
        self.set_title("Impact of the uncommitted changes")
        self.say(paragraphs("Following the calls…", "muted"))
        self._load()

    def reload(self) -> None:
        self._asking.when_free(self._load)

    def reveal(self, path: str) -> None:
        if not (self._query or self.showing_impact):
            self.select(path)

    def _load(self) -> None:
        if self.showing_impact:
            self._asking.start(
                self._browser.impact, self._show_impact, progress=self._show_progress
            )
        elif self._query:
            self._asking.start(
                partial(self._browser.find_symbols, self._query),
                self._show_matches,
                delay=TYPING_PAUSE_SECONDS,
                progress=self._show_progress,
            )
        else:
            self._asking.start(self._file_tree, self._show_files)

    def _file_tree(self, call: Call) -> Response[list[Row[Spot]]]:
        found = self._browser.source_files(call)
        rows = file_rows(found.data or [], self._browser.root)
        return Response(rows, found.summary, found.diagnostics, found.suggestions)

    def _show_progress(self, progress: Progress) -> None:
        self.set_subtitle(f"{progress.message} {progress.done or 0:,}/{progress.total or 0:,}")

    def _show_files(self, response: Response[list[Row[Spot]]]) -> None:
        rows = response.data or []
        self.set_title("Files", below=count(sum(not row.fold for row in rows), "file"))
        empty = "No source files here. Open a project with: workbench ui DIR"
        self.set_notice(problems(response) or paragraphs(empty, "muted"))
        self._fill(rows)

    def _show_matches(self, response: Response[Symbols]) -> None:
        found = response.data or Symbols([], total=0)
        shown = f"best {len(found.symbols)} of " if response.truncated else ""
        self.set_title("Symbols", below=f"{shown}{found.total:,}")
        nothing = paragraphs(f"No symbol is like {self._query}. Try fewer letters.", "muted")
        self.set_notice([*nothing, *problems(response)] if response.data else problems(response))
        self._fill(match_rows(found.symbols, self._shorten))

    def _show_impact(self, response: Response[Impact]) -> None:
        impact, rows = response.data, []
        nothing = paragraphs("No symbol differs from HEAD. Edit some code and look again.", "muted")
        self.set_notice([*nothing, *problems(response)] if impact else problems(response))
        if impact and impact.changed:
            rows = list(impact_rows(impact))
            rows += (Row(d.code, label(sign(d.severity), d.message)) for d in response.diagnostics)
        left = impact.name_only_calls if impact else 0
        self.set_subtitle(f"{count(left, 'name-only call')} not followed" if left else "")
        self._fill(rows)

    def _fill(self, rows: list[Row[Spot]]) -> None:
        keep, self._filled = self._filled and bool(self.rows), True
        self.show(rows, keep=keep)
        if not keep and (self._query or self.showing_impact):
            self.post_message(self.Moved(self))
        elif not keep:
            self.post_message(self.FilesListed(self))
