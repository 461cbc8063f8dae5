"""The list that leads to a file or symbol: the file tree, or the answer to a question."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Progress
from workbench.screens.labels import headline, paragraphs, problems
from workbench.screens.pane import TYPING_PAUSE_SECONDS
from workbench.screens.requests import Channel, Requests
from workbench.screens.rows import Row, RowList
from workbench.screens.symbols.listings import Spot, file_rows, found_rows, impact_rows, match_rows
from workbench.service.browsing import Browser, FoundSymbol, Impact, Symbols
from workbench.service.workbench import Call


class Navigator(RowList[Spot]):
    class FilesListed(RowList.ListEvent):
        pass

    def __init__(self, requests: Requests, shorten: Callable[[str], str], *, id: str) -> None:
        super().__init__("Files", id=id)
        self.mode: Literal["files", "found", "impact", "implementations"] = "files"
        self._shorten = shorten
        self._browser = Browser(requests.workbench)
        self._asking = Channel(requests, self)
        self._load: Callable[[], None] = self._load_files
        self._filled = False

    def find(self, query: str) -> None:
        """With no query it shows the files."""
        self.mode = "found" if query.strip() else "files"
        self._begin(partial(self._load_found, query.strip()) if query.strip() else self._load_files)

    def show_impact(self) -> None:
        self.mode = "impact"
        self.set_title("Impact of the uncommitted changes")
        self.say(paragraphs("Following the calls…", "muted"))
        ask = self._browser.impact
        self._begin(
            partial(self._asking.start, ask, self._show_impact, progress=self._show_progress)
        )

    def show_implementations(self, symbol: Spot) -> None:
        self.mode = "implementations"
        self.set_title(f"Implementations of {symbol.qualified_name}")
        self.say(paragraphs("Looking…", "muted"))
        ask = partial(self._browser.implementations, symbol.place.path, symbol.place.line)
        self._begin(partial(self._asking.start, ask, self._show_implementations))

    def reload(self) -> None:
        self._asking.when_free(self._load)

    def reveal(self, path: str) -> None:
        if self.mode == "files":
            self.select(path)

    def _begin(self, load: Callable[[], None]) -> None:
        self._load, self._filled = load, False
        load()

    def _load_files(self) -> None:
        self._asking.start(self._file_tree, self._show_files)

    def _load_found(self, query: str) -> None:
        def ask(call: Call) -> Response[tuple[list[str], Response[Symbols]]]:
            files = self._browser.find_files(query, call)
            return Response((files, self._browser.find_symbols(query, call)), "")

        def show(response: Response[tuple[list[str], Response[Symbols]]]) -> None:
            if response.data:
                self._show_found(query, *response.data)

        self._asking.start(ask, show, delay=TYPING_PAUSE_SECONDS, progress=self._show_progress)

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

    def _show_found(self, query: str, files: list[str], response: Response[Symbols]) -> None:
        found = response.data or Symbols([], total=0)
        shown = f"best {len(found.symbols)} of " if response.truncated else ""
        self.set_title("Symbols and files", below=f"{shown}{found.total + len(files):,}")
        nothing = paragraphs(f"No symbol or file is like {query}. Try fewer letters.", "muted")
        self.set_notice([*nothing, *problems(response)] if response.data else problems(response))
        self._fill(found_rows(query, files, found.symbols, self._shorten))

    def _show_implementations(self, response: Response[list[FoundSymbol]]) -> None:
        nothing = paragraphs("Nothing extends, implements or overrides it.", "muted")
        self.set_notice(problems(response) if response.data is None else nothing)
        self.set_subtitle(f"{len(response.data or ()):,}")
        self._fill(match_rows(response.data or [], self._shorten))

    def _show_impact(self, response: Response[Impact]) -> None:
        impact, rows = response.data, []
        nothing = paragraphs("No symbol differs from HEAD. Edit some code and look again.", "muted")
        self.set_notice([*nothing, *problems(response)] if impact else problems(response))
        if impact and impact.changed:
            rows = list(impact_rows(impact))
            rows += (Row(note.code, headline(note)) for note in response.diagnostics)
        left = impact.name_only_calls if impact else 0
        self.set_subtitle(f"{count(left, 'name-only call')} not followed" if left else "")
        self._fill(rows)

    def _fill(self, rows: list[Row[Spot]]) -> None:
        keep, self._filled = self._filled and bool(self.rows), True
        self.show(rows, keep=keep)
        if not keep and self.mode != "files":
            self.post_message(self.Moved(self))
        elif not keep:
            self.post_message(self.FilesListed(self))
