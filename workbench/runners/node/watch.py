"""One watched run of a package: getting the watchers in, and what their events come to."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import filterfalse
from pathlib import Path

from msgspec.structs import replace

from workbench.core.closure import closure
from workbench.core.text import count
from workbench.proof.assessment import beginning, ending
from workbench.proof.census import GapReason, NotRun
from workbench.proof.declared import SourceTest
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import Event, Harness, HarnessRun, TestSelection, Watch
from workbench.proof.lines import STARTED, UNSEEN, files_to_watch
from workbench.proof.named_paths import prose_in_named_folders
from workbench.proof.results import TestFailure, TestResult
from workbench.runners.node.affected import settings_files
from workbench.runners.node.builds import outdated_builds, rebuilt_files
from workbench.runners.node.census import ScriptTests, gaps_in_run_file, name_of
from workbench.runners.node.events import RunEvents
from workbench.runners.node.imports import ImportGraph
from workbench.runners.node.report import (
    TITLE_SEPARATOR,
    ReadResult,
    ReportedFile,
    read_file,
    split_error,
)

_PRELOAD = Path(__file__).resolve().parent / "watchers/preload.cjs"
_OPTION = f"--require {json.dumps(str(_PRELOAD), ensure_ascii=False)}"

# A script may overwrite NODE_OPTIONS. Under the permission model, Node may not read the watcher.
_NODE_SHIM = f"""#!/bin/sh
watcher={shlex.quote(_OPTION)}
case $NODE_OPTIONS in *"$watcher"*)
    NODE_OPTIONS=${{NODE_OPTIONS%%"$watcher"*}}${{NODE_OPTIONS#*"$watcher"}}
esac
case " $NODE_OPTIONS $* " in
    *" --permission "* | *" --experimental-permission "*) ;;
    *) export NODE_OPTIONS="$NODE_OPTIONS $watcher"
esac
set -f
IFS=:
for folder in $PATH; do
    case $folder in */workbench-watch-*/bin) continue; esac
    [ -f "$folder/node" ] && [ -x "$folder/node" ] && exec "$folder/node" "$@"
done
echo "sh: node: not found" >&2
exit 127
"""

_ResultsByFile = Mapping[str, Sequence[ReadResult]]


def escaped(text: str) -> str:
    """For a JavaScript regular expression."""
    return re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", text)


def named_files(root: Path, selection: TestSelection) -> list[str] | None:
    """Those that a partial run is limited to."""
    if selection.ids:
        return sorted({str(root / each.partition("::")[0]) for each in selection.ids})
    is_limited = selection.extent == "partial" and selection.files is not None
    return sorted(selection.files or ()) if is_limited else None


def name_pattern(selection: TestSelection) -> str | None:
    """A regex for the selected names. Vitest 5 joins titles with ` > `, others with a space."""
    names = [each.partition("::")[2].partition("\t")[0] for each in selection.ids]
    titles = (" (> )?".join(map(escaped, name.split(TITLE_SEPARATOR))) for name in names)
    return f"^({'|'.join(titles)})$" if names and all(names) else selection.filter


class NodeWatch(Watch):
    shims = {"node": _NODE_SHIM}

    def __init__(
        self,
        harness: Harness,
        selection: TestSelection,
        declared: Mapping[str, ScriptTests],
        graph: ImportGraph,
        script: Sequence[str],
    ) -> None:
        """`script` are the words of the command, which may name configs and setup files."""
        self._harness, self._selection, self._declared = harness, selection, declared
        self._graph, self._script = graph, script
        only = named_files(harness.root, selection)
        skip = selection.skipped_files if only is None else harness.test_files() - set(only)
        self.orders = {"skip": sorted(skip), "only": only, "pattern": name_pattern(selection)}
        self._events = RunEvents(harness.relative)

    def variables(self, current: Mapping[str, str]) -> Mapping[str, str]:
        return {"NODE_OPTIONS": f"{current.get('NODE_OPTIONS', '')} {_OPTION}".strip()}

    def take(self, events: Sequence[Event]) -> Sequence[TestResult]:
        results = [result for event in events for result in self._events.take(event)]
        self.has_reported = bool(self._events.runners)
        self.is_lingering = self._events.is_lingering and not self._events.unended
        return results

    def running(self) -> Mapping[str, str]:
        return self._named(self._events.running)

    def begun(self) -> Set[str]:
        return self._named(self._events.begun).keys()

    def _named(self, tests: Iterable[tuple[str, str]]) -> dict[str, str]:
        """The name of each test or file, by id. Tests come first, as they tell more."""
        files = ((self._harness.relative(path), name) for path, name in tests)
        ordered = sorted(files, key=lambda each: not each[1])
        return {f"{file}::{name}": f"{name} in {file}" if name else file for file, name in ordered}

    def read(self, run: HarnessRun) -> HarnessRun:
        events = self._events
        # Where one runner left tests out and another could not, the run is still not whole.
        widened = [] if events.is_narrowed else list(dict.fromkeys(events.widened))
        selection = TestSelection() if widened else self._selection
        files = self._results_by_file()
        read = [each for in_file in files.values() for each in in_file]
        by_name = bool(selection.ids or selection.filter)
        if by_name:
            # Those that the filter left out are reported as skipped.
            read = [each for each in read if each.result.outcome != "skipped"]
        run = run._replace(
            ended=bool(events.runners) and not events.unended,
            results=[each.result for each in read],
            failures=[self._failure(each) for each in read if each.result.outcome == "failed"],
            running=list(self.running().values()),
            widened=widened,
        )
        if not run.ended:
            return run._replace(gaps=list(self._unreached(files, selection.files)))
        run = self._with_inputs(run, {*files, *(file.path for file in events.files())})
        run = run._replace(lines=self._lines(run))
        gaps = [] if by_name else list(self._gaps(files, selection.files, bool(run.failures)))
        return run._replace(gaps=gaps, problems=[*self._problems(), *run.problems])

    def _lines(self, run: HarnessRun) -> Mapping[str, Set[int]]:
        """Nothing ran of a file that no import leads to, unless a test may reach it otherwise."""
        if not self._events.runners <= {"vitest", "jest"}:
            return {}
        unloaded = set() if run.reads_unseen else set(files_to_watch(self._harness)) - run.inputs
        started = self._in_tree(path for path, lines in run.lines.items() if STARTED in lines)
        unseen = {p: {UNSEEN, *run.lines.get(p, ())} for p in self._graph.loaded_by(started)}
        return {**dict.fromkeys(unloaded, frozenset[int]()), **run.lines, **unseen}

    def _results_by_file(self) -> _ResultsByFile:
        files: dict[str, list[ReadResult]] = {}
        for file in map(self._as_written, self._events.files()):
            read = read_file(file, self._harness.relative(file.path))
            files.setdefault(file.path, []).extend(read)
        for read_in_file in files.values():
            # One start of the runner may run what another leaves out.
            ran = {each.result.id for each in read_in_file if each.result.outcome != "skipped"}
            read_in_file[:] = [
                each
                for each in read_in_file
                if each.result.outcome != "skipped" or each.result.id not in ran
            ]
        return files

    def _as_written(self, file: ReportedFile) -> ReportedFile:
        """A file that was compiled before the run stands for the source whose path ends like it."""
        if file.path in self._declared or self._harness.tree.lists(file.path):
            return file
        parts = os.path.splitext(file.path)[0].split("/")
        for ending_at in range(len(parts)):
            tail = "/".join(["", *parts[ending_at:]])
            alike = [path for path in self._declared if os.path.splitext(path)[0].endswith(tail)]
            if len(alike) == 1:
                cases = [replace(case, line=None) for case in file.cases]
                return ReportedFile(alike[0], cases, file.error)
        return file

    def _with_inputs(self, run: HarnessRun, files: Set[str]) -> HarnessRun:
        harness, graph = self._harness, self._graph
        configs, setups = settings_files(harness, graph, self._script)
        imports = {path: self._in_tree(to) for path, to in self._events.imports.items()}
        graph.learn({path: imports[path] for path in self._in_tree(imports)})
        resolved = closure({*files, *setups}, lambda path: imports.get(path, set()))
        resolved |= self._learn_what_was_loaded({*configs, *setups})
        loaded = graph.loaded_by({*files, *setups, *resolved})
        reads_unseen = not graph.opaque.isdisjoint(loaded)
        return run._replace(
            problems=list(outdated_builds(harness, graph, resolved)),
            products=rebuilt_files(harness, graph, resolved),
            links=graph.links,
            inputs={
                *(p for p in loaded | graph.loaded_by(configs) if not p.endswith("/")),
                *filterfalse(harness.tree.is_tools_own, graph.data_named_in(loaded)),
                *prose_in_named_folders(harness.tree, harness.root, loaded if reads_unseen else ()),
            },
            reads_unseen=reads_unseen,
        )

    def _learn_what_was_loaded(self, settings: Set[str]) -> set[str]:
        """What no import accounts for is put down to every test file of the same process."""
        events, graph = self._events, self._graph
        with_tests = {file.path for file in events.files() if file.cases}
        every: set[str] = set()
        for process, paths in events.loaded.items():
            loaded = self._in_tree(paths)
            files = {path for at, path in events.whole_files if at == process}
            shared = files & events.with_root_hooks | files - with_tests
            shared |= loaded - graph.loaded_by({*files, *settings})
            graph.learn({path: shared - {path} for path in files & with_tests})
            every |= loaded
        return every

    def _in_tree(self, paths: Iterable[str]) -> set[str]:
        inside = f"{self._harness.tree.root}/"
        return {path for path in paths if path.startswith(inside)}

    def _tests_in(self, path: str) -> Sequence[SourceTest]:
        return self._declared[path].tests if path in self._declared else ()

    def _failure(self, read: ReadResult) -> TestFailure:
        harness, result, printed = self._harness, read.result, self._events.printed
        message, frames = split_error(read.error, harness.tree, str(harness.root))
        path, line = frames[0] if frames else (result.path, result.line)
        # Jest keeps what was printed by file only.
        text = printed.get((result.path, result.name)) or printed.get((result.path, ""), "")
        output = "\n".join([*(f"at {harness.relative(file)}:{n}" for file, n in frames), text])
        rerun = harness.rerun(result.id)
        return TestFailure(
            result.id, result.name, path, line, beginning(message), ending(output), rerun
        )

    def _unreached(self, files: _ResultsByFile, chosen: Set[str] | None) -> Iterator[NotRun]:
        for path in sorted(self._declared if chosen is None else chosen):
            done = {each.result.name for each in files.get(path, ())}
            for test in self._tests_in(path):
                if name_of(test) not in done:
                    detail = "the run ended before it"
                    yield self._harness.gap(
                        name_of(test), path, test.line, GapReason.UNREACHED, detail
                    )

    def _gaps(
        self, files: _ResultsByFile, chosen: Set[str] | None, has_failure: bool
    ) -> Iterator[NotRun]:
        harness = self._harness
        # In mocha, `.only` and `--bail` reach beyond their own file.
        elsewhere = (GapReason.UNREACHED, "a failure kept it from running") if has_failure else None
        for path in files:
            if any(test.is_focused for test in self._tests_in(path)):
                elsewhere = GapReason.FOCUSED, f"`.only` in {harness.relative(path)} leaves it out"
        for path, read in files.items():
            yield from gaps_in_run_file(harness, path, self._tests_in(path), read, elsewhere)
        apart = harness.run_apart(files.keys())
        scope = self._declared.keys() if chosen is None else self._declared.keys() & chosen
        detail = f"the config or the script of {harness.runner} leaves out its file"
        if has_failure and harness.own_command:
            detail += ", or a failure ended the command first"
        for path in sorted(scope - files.keys() - self._graph.imported_by_others(self._declared)):
            cause = GapReason.FILE_NOT_COLLECTED, detail
            framework = self._declared[path].framework
            if framework and framework not in self._events.runners:
                cause = GapReason.OTHER_RUNNER, f"it is written for {framework}"
            for test in () if path.startswith(apart) else self._tests_in(path):
                yield harness.gap(name_of(test), path, test.line, *cause)

    def _problems(self) -> Iterator[Finding]:
        harness, events = self._harness, self._events
        for error in events.errors[:3]:
            cause, frames = split_error(error, harness.tree, str(harness.root))
            message = f"An error was thrown outside any test: {beginning(cause)}"
            yield Finding(ProofCode.RUNNER_FAILED, "error", message, *(frames[0] if frames else ()))
        for package, place in self._graph.copies.items():
            message = (
                f"The tests import `{package}` from the copy in {place}, so the run says nothing "
                "about its sources. Link it as a workspace package."
            )
            yield Finding(ProofCode.INSTALLED_COPY_TESTED, "error", message)
        rewritten = (harness.tree.text(path) != old for path, old in events.snapshot_files.items())
        if written := events.snapshots_written + sum(rewritten):
            message = (
                f"{count(written, 'snapshot')} got written, not compared. "
                "Review what was written, and run again."
            )
            yield Finding(ProofCode.SNAPSHOT_WRITTEN, "error", message)
