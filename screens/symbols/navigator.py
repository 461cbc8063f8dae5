"""The list that leads to a file or symbol: the file tree, the finder's matches, or an impact."""

from collections.abc import Callable
from functools import partial

from workbench.core.paging import MOST_RESULTS
from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Context, Progress
from workbench.index.tools.browsing import source_files
from workbench.index.tools.impact import IMPACT, Impact, ImpactParams
from workbench.index.tools.symbols import SYMBOLS, Symbols, SymbolsParams
from workbench.screens.labels import label, paragraphs, problems, sign
from workbench.screens.pane import TYPING_PAUSE_SECONDS
from workbench.screens.requests import Channel, Requests
from workbench.screens.rows import Row, RowList
from workbench.screens.symbols.listings import Spot, file_rows, impact_rows, match_rows

MOST_MATCHES = 500


class Navigator(RowList[Spot]):
    class Filled(RowList.Event):
        """The file tree has come up."""

    def __init__(self, requests: Requests, shorten: Callable[[str], str], *, id: str) -> None:
        super().__init__("Files", id=id)
        self.showing_impact = False
        self._query = ""
        self._shorten = shorten
        self._root = str(requests.workbench.roots.project)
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
            impact = ImpactParams(path=self._root, max_results=MOST_RESULTS)
            self._asking.run(IMPACT, impact, self._show_impact, progress=self._show_progress)
        elif self._query:
            self._asking.run(
                SYMBOLS,
                SymbolsParams(query=self._query, path=self._root, max_results=MOST_MATCHES),
                self._show_matches,
                delay=TYPING_PAUSE_SECONDS,
                progress=self._show_progress,
            )
        else:
            self._asking.perform(partial(_file_tree, root=self._root), self._show_files)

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
            self.post_message(self.Filled(self))


def _file_tree(context: Context, root: str) -> Response[list[Row[Spot]]]:
    return Response(file_rows(source_files(context).data or [], root), "")
