"""The list of problems and tests, which fills in during a run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from workbench.core.diagnostics import Diagnostic
from workbench.core.response import Response
from workbench.screens.requests import Channel, Requests
from workbench.screens.rows import Row, RowList
from workbench.screens.testing.tree import TestPick, finding_rows, is_an_error, tree_rows
from workbench.service.testing import Board, TestProgress, TestResult
from workbench.service.workbench import Call

LIVE_PAUSE_SECONDS = 0.2

_LiveResults = dict[tuple[str, str], list[TestResult]]
"""By project and runner."""


class ResultList(RowList[TestPick]):
    def __init__(self, requests: Requests, shorten: Callable[[str], str], *, id: str) -> None:
        super().__init__("Tests", id=id)
        self.asides_give_way = False
        self.goes_to_first_error = True
        """Whether the cursor does so when the list is next shown."""
        self.so_far: Counter[str] | None = None
        """The outcomes of the run under way, if there is one."""
        self._shorten = shorten
        self._listing = Channel(requests, self)
        self._board: Board | None = None
        self._diagnostics: Sequence[Diagnostic] = ()
        self._live: _LiveResults = defaultdict(list)
        self._keeps_results = True

    def show_board(self, board: Board, diagnostics: Sequence[Diagnostic]) -> None:
        self._board, self._diagnostics = board, diagnostics
        self._list()

    def begin_run(self, *, is_whole: bool) -> None:
        self.so_far, self._keeps_results = Counter(), not is_whole
        self._list()

    def add_results(self, progress: TestProgress) -> None:
        if self.so_far is not None:
            self.so_far.update(result.outcome for result in progress.results)
            self._live[progress.project, progress.runner] += progress.results
            self._listing.when_free(partial(self._list, LIVE_PAUSE_SECONDS))

    def end_run(self) -> None:
        self._listing.cancel()
        self._live.clear()
        self.so_far, self._keeps_results, self.goes_to_first_error = None, True, True

    def _list(self, delay: float = 0) -> None:
        if self._board:
            live = {project: list(results) for project, results in self._live.items()}
            diagnostics = self._diagnostics if self.so_far is None else ()
            work = partial(self._rows, self._board, diagnostics, live)
            self._listing.start(work, self._show_rows, delay=delay)

    def _rows(
        self, board: Board, diagnostics: Sequence[Diagnostic], live: _LiveResults, call: Call
    ) -> Response[list[Row[TestPick]]]:
        projects = []
        for project in board.projects:
            earlier = project.results if self._keeps_results else ()
            results = {r.id: r for r in (*earlier, *live.get((project.path, project.runner), ()))}
            projects.append(project._replace(results=list(results.values())))
        rows = finding_rows(diagnostics, board.edited)
        return Response([*rows, *tree_rows(projects, self._shorten)], "")

    def _show_rows(self, response: Response[list[Row[TestPick]]]) -> None:
        rows = response.data or []
        before = self.current
        self.show(rows, keep=True)
        if self.goes_to_first_error and self.so_far is None and rows:
            self.goes_to_first_error = False
            errors = [row.key for row in rows if is_an_error(row)] or [rows[0].key]
            self.select(before.key if before and before.key in errors else errors[0])
        self.post_message(self.Moved(self))
