"""One structural search: list the files, screen them, and hand ast-grep those that can match."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.process import Finished, argument_batches
from workbench.search.structural.collector import Collector
from workbench.search.structural.listing import Files
from workbench.search.structural.program import AstGrep, complaint, failed
from workbench.search.structural.query import Query
from workbench.search.structural.screening import DenseFile, screen
from workbench.search.structural.trace import traced_files

_OUTPUT_FLAGS = ("--json=stream", "--inspect=entity")
_REASONS = {"invalidUtf8": "not valid UTF-8", "error": "ast-grep could not read it"}


class AstGrepRun:
    """Its fields hold what was learnt even when time runs out."""

    def __init__(self, ast_grep: AstGrep, collector: Collector) -> None:
        self.skipped: dict[str, str] = {}
        self.stopped_early = False
        self._ast_grep = ast_grep
        self._collector = collector

    def run(self, query: Query, files: Files) -> None:
        screening = screen(self._ast_grep, files, query)
        self.skipped |= screening.skipped
        names = [*screening.plain, *(file.name for file in screening.dense)]
        cwd = self._ast_grep.cwd
        self._collector.paths = {name: os.path.join(cwd, name) for name in names}
        self._collector.in_one_piece = {name for name in names if files[name].is_one_tree}
        # Starting with the largest keeps every core busy to the end.
        by_size = sorted(screening.plain, key=screening.plain.__getitem__, reverse=True)
        for arguments, batch in _batches(query, files, by_size):
            finished = self._call(arguments, batch)
            if failed(finished):
                raise ToolError(
                    Fault.TOOL_UNAVAILABLE,
                    f"ast-grep ended with status {finished.exit_code}: "
                    f"{complaint(finished.stderr)[-500:]}. Search fewer files to find the cause.",
                )
            self._note_skips(finished, query, files)
        for file in screening.dense:
            self._search_dense(file, query, files)
        self.stopped_early |= self._collector.unreadable_output

    def _search_dense(self, file: DenseFile, query: Query, files: Files) -> None:
        for arguments in query.as_scans(files[file.name].languages):
            finished = self._call([*arguments, f"--max-results={file.max_matches}"], [file.name])
            self._note_skips(finished, query, files)
            if failed(finished):
                self.skipped[file.name] = "too large or minified for a pattern this general"
            elif file.has_suppressions and arguments != query.arguments:
                self.skipped[file.name] = "large or minified, so its ast-grep-ignore comments apply"
        if self._collector.per_file[file.name] >= file.max_matches:
            reason = f"large or minified, so the search ends at {file.max_matches:,} matches"
            self.skipped[file.name] = reason
            self.stopped_early = True

    def _call(self, arguments: Sequence[str], names: Sequence[str]) -> Finished:
        flags = [*arguments, *_OUTPUT_FLAGS]
        return self._ast_grep.call(flags, names, on_lines=self._collector.feed)

    def _note_skips(self, finished: Finished, query: Query, files: Files) -> None:
        for name, outcome, why in traced_files(finished.stderr.decode(errors="replace")):
            # Where the query is not valid in a file's language, the query's review says so.
            refused = name in files and not query.needs(files[name].languages[0])
            if outcome == "skipped" and why != "emptyFile" and not refused:
                too_large = "over ast-grep's limit of 3 MB and 200,000 lines"
                self.skipped[name] = too_large if "large" in why.lower() else _REASONS.get(why, why)


def _batches(
    query: Query, files: Files, names: list[str]
) -> Iterator[tuple[Sequence[str], list[str]]]:
    arguments_for = cache(lambda language: tuple(query.arguments_for(language)))
    groups: dict[Sequence[str], list[str]] = {}
    for name in names:
        groups.setdefault(arguments_for(files[name].languages[0]), []).append(name)
    for arguments, group in groups.items():
        for batch in argument_batches(group, _argument_budget()):
            yield arguments, batch


def commonest_languages(files: Files) -> list[str]:
    return [name for name, _ in Counter(held.languages[0] for held in files.values()).most_common()]


def _argument_budget() -> int:
    """Each batch ends with idle cores, so make them as large as the system safely allows."""
    return min(os.sysconf("SC_ARG_MAX") // 4, 500_000)
