"""What a run of Vitest or Jest comes to."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse
from pathlib import Path

from workbench.core.text import count
from workbench.proof.assessment import beginning, ending
from workbench.proof.census import NotRun
from workbench.proof.declared import SourceTest
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import (
    UNREACHED,
    Harness,
    HarnessRun,
    TestSelection,
    run_apart,
)
from workbench.proof.named_paths import prose_in_named_folders
from workbench.proof.results import TestFailure, TestResult
from workbench.runners.launch import (
    Event,
)
from workbench.runners.node.affected import settings_files
from workbench.runners.node.builds import outdated_builds
from workbench.runners.node.census import ScriptTests, gaps_in_run_file, name_of
from workbench.runners.node.imports import (
    ImportGraph,
    reachable,
)
from workbench.runners.node.report import (
    JsonReport,
    ReadResult,
    outcome_of,
    read_file,
    split_error,
)


class NodeRunReader:
    def __init__(
        self,
        harness: Harness,
        declared: Mapping[str, ScriptTests],
        graph: ImportGraph,
        selection: TestSelection,
        nested: Sequence[Path],
    ) -> None:
        self._harness, self._declared, self._graph = harness, declared, graph
        self._selection, self._nested = selection, nested
        self._live: list[TestResult] = []
        self._errors: list[str] = []
        self._imports: dict[str, set[str]] = {}
        self._printed: dict[tuple[str, str], str] = {}

    def take(self, events: list[Event]) -> list[TestResult]:
        """Gives the results among the reporter's events."""
        known = len(self._live)
        for event in events:
            if "error" in event:
                self._errors.append(event["error"])
                continue
            if "from" in event:
                self._imports.setdefault(event["from"], set()).update(event["to"])
                continue
            path, name = event["path"], event["name"]
            if "printed" in event:
                earlier = self._printed.get((path, name), "")
                self._printed[path, name] = ending(f"{earlier}\n{event['printed']}")
            else:
                test_id, outcome = (
                    f"{self._harness.relative(path)}::{name}",
                    outcome_of(event["status"]),
                )
                self._live.append(TestResult(test_id, name, path, event.get("line"), outcome))
        return self._live[known:]

    def broken_off(self, run: HarnessRun) -> HarnessRun:
        """For a run that wrote no report."""
        done = {(each.path, each.name) for each in self._live}
        gaps = [
            self._harness.gap(name_of(test), path, test.line, UNREACHED, "the run ended before it")
            for path in sorted(self._selection.files or self._declared)
            for test in self._tests_in(path)
            if (path, name_of(test)) not in done
        ]
        return run._replace(results=self._live, gaps=gaps)

    def read(self, run: HarnessRun, report: JsonReport, script: Sequence[str]) -> HarnessRun:
        files: dict[str, list[ReadResult]] = {}
        for file in sorted(report.test_results, key=lambda each: each.name):
            path = os.path.realpath(file.name)
            files.setdefault(path, []).extend(read_file(file, self._harness.relative(path)))
        by_name = bool(self._selection.ids or self._selection.filter)
        read = [each for in_file in files.values() for each in in_file]
        if by_name:
            # Those that the filter left out are reported as skipped.
            read = [each for each in read if each.result.outcome != "skipped"]
        failures = [self._failure(each) for each in read if each.result.outcome == "failed"]
        imports = self._imports_in_tree()
        self._graph.learn(imports)
        configs, setups = settings_files(self._harness, self._graph, script)
        resolved = reachable({*files, *setups}, lambda path: imports.get(path, set()))
        loaded = self._graph.reached_from({*files, *setups, *resolved})
        reads_unseen = not self._graph.opaque.isdisjoint(loaded)
        readers = loaded if reads_unseen else ()
        return run._replace(
            results=[each.result for each in read],
            failures=failures,
            gaps=[] if by_name else list(self._gaps(files)),
            problems=[
                *self._problems(report, bool(failures)),
                *outdated_builds(self._harness, self._graph, resolved),
            ],
            links=self._graph.links,
            inputs={
                *(p for p in loaded | self._graph.reached_from(configs) if not p.endswith("/")),
                *filterfalse(self._harness.tree.is_tools_own, self._graph.data_named_in(loaded)),
                *prose_in_named_folders(self._harness.tree, self._harness.root, readers),
            },
            reads_unseen=reads_unseen,
        )

    def _imports_in_tree(self) -> dict[str, set[str]]:
        inside = f"{self._harness.tree.root}/"
        return {
            path: {each for each in targets if each.startswith(inside)}
            for path, targets in self._imports.items()
            if path.startswith(inside)
        }

    def _tests_in(self, path: str) -> Sequence[SourceTest]:
        return self._declared[path].tests if path in self._declared else ()

    def _failure(self, read: ReadResult) -> TestFailure:
        harness, result = self._harness, read.result
        message, frames = split_error(read.error, harness.tree, str(harness.root))
        path, line = frames[0] if frames else (result.path, result.line)
        # Jest keeps what was printed by file only.
        printed = self._printed.get((result.path, result.name)) or self._printed.get(
            (result.path, ""), ""
        )
        output = "\n".join([*(f"at {harness.relative(file)}:{n}" for file, n in frames), printed])
        rerun = harness.command(TestSelection(ids=[result.id]))
        return TestFailure(
            result.id, result.name, path, line, beginning(message), ending(output), rerun
        )

    def _gaps(self, files: Mapping[str, list[ReadResult]]) -> Iterator[NotRun]:
        harness, chosen = self._harness, self._selection.files
        for path, read in files.items():
            yield from gaps_in_run_file(harness, path, self._tests_in(path), read)
        apart = run_apart(self._nested, files.keys())
        scope = self._declared.keys() if chosen is None else self._declared.keys() & chosen
        for path in sorted(scope - files.keys() - self._graph.imported_by_others(self._declared)):
            cause = (
                "file-not-collected",
                f"the config or the script of {harness.runner} leaves out its file",
            )
            if (framework := self._declared[path].framework) not in (
                None,
                harness.runner,
                harness.suite.runner,
            ):
                cause = "other-runner", f"it is written for {framework}"
            for test in () if path.startswith(apart) else self._tests_in(path):
                yield harness.gap(name_of(test), path, test.line, *cause)

    def _problems(self, report: JsonReport, has_failure: bool) -> Iterator[Finding]:
        harness = self._harness
        for error in self._errors[:3]:
            cause, frames = split_error(error, harness.tree, str(harness.root))
            message = f"An error was thrown outside any test: {beginning(cause)}"
            yield Finding(ProofCode.RUNNER_FAILED, "error", message, *(frames[0] if frames else ()))
        for package, place in self._graph.copies.items():
            message = (
                f"The tests import `{package}` from the copy in {place}, so the run says nothing "
                "about its sources. Link it as a workspace package."
            )
            yield Finding(ProofCode.INSTALLED_COPY_TESTED, "error", message)
        if written := report.snapshot.added + report.snapshot.updated:
            message = (
                f"{count(written, 'snapshot')} got written, not compared. "
                "Review what was written, and run again."
            )
            yield Finding(ProofCode.SNAPSHOT_WRITTEN, "error", message)
        if report.test_results and not (report.success or has_failure or self._errors):
            message = f"{harness.runner} reports a failed run, although no test failed."
            yield Finding(ProofCode.RUNNER_FAILED, "error", message)
