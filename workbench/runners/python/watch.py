"""One watched run of a Python project: the watchers' orders, and what their events come to."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence, Set

from workbench.core.text import some
from workbench.languages.python.fingerprint import ModulePrint
from workbench.proof.census import NotRun
from workbench.proof.harness import Event, HarnessRun, TestSelection, Watch
from workbench.proof.named_paths import prose_in_named_folders
from workbench.proof.results import TestResult
from workbench.runners.python.affected import idle_groups
from workbench.runners.python.census import PythonCensus
from workbench.runners.python.environment import missing_pytest
from workbench.runners.python.events import PythonSession
from workbench.runners.python.failures import assertions_off, early_end, failures_of, file_results
from workbench.runners.python.imports import (
    NATIVE_SUFFIXES,
    copied_projects,
    installed_copies,
    outdated_extensions,
    own_modules,
    remove_stale_bytecode,
)
from workbench.runners.python.reach import ReachRecord, updated
from workbench.runners.python.sources import PythonSources
from workbench.runners.python.watchers import PythonWatchers

_MISSING_MODULE = re.compile(r"ModuleNotFoundError: No module named '[\w.]+'")


class PythonWatch(Watch):
    def __init__(self, harness: PythonSources, selection: TestSelection) -> None:
        self._harness, self._selection, tree = harness, selection, harness.tree
        self._session = PythonSession(harness.prints)
        self._session.idle = idle_groups(harness.reach, selection)
        package_folders = harness.toolchain().watched[1:]
        self._modules = own_modules(tree, harness.root, harness.sources)
        for folder in copied_projects(tree, package_folders):
            sources = (path for path in tree.below(folder) if path.endswith(".py"))
            self._modules = own_modules(tree, folder, sources) | self._modules
        variables = {**os.environ, **harness.context.variables, **harness.suite.env}
        prefix = variables.get("PYTHONPYCACHEPREFIX")
        remove_stale_bytecode((path for path in tree.paths if path.endswith(".py")), prefix)
        self._watchers = PythonWatchers(harness, package_folders)
        self.shims, self.orders = self._watchers.shims, self._orders()

    def _orders(self) -> dict[str, object]:
        harness, selection = self._harness, self._selection
        keepers = {
            path: {str(each.first_line): each.keeps for each in module.functions if each.keeps}
            for path, module in harness.prints.items()
        }
        # Plain pytest has the files and the filter on its command line.
        is_told = not harness.own_command and type(harness).runner == "pytest"
        files = None if is_told or selection.files is None else dict.fromkeys(selection.files)
        return {
            "top": str(harness.tree.root),
            "root": str(harness.root),
            "keepers": keepers,
            "spared": list(selection.spared),
            "idle": list(self._session.idle),
            "only": list(selection.ids),
            "files": files,
            "filter": None if is_told else selection.filter,
            "narrowed": selection.extent != "whole",
            "imported": list(harness.reach.imported),
            "packages": list({name.partition(".")[0] for name in self._modules}),
        }

    def variables(self, current: Mapping[str, str]) -> Mapping[str, str]:
        return self._watchers.variables(current)

    def take(self, events: Sequence[Event]) -> Sequence[TestResult]:
        results = [result for event in events for result in self._session.take(event)]
        self.has_reported = self._session.is_loaded
        return results

    def expected(self) -> int | None:
        return len(self._session.with_fate("chosen")) or None

    def running(self) -> Mapping[str, str]:
        tests = self._session.tests
        return {i: tests[i].name if i in tests else i for i in self._session.current.values()}

    def begun(self) -> Set[str]:
        return self._session.began

    def read(self, run: HarnessRun) -> HarnessRun:
        harness, session, tree = self._harness, self._session, self._harness.tree
        session.close()
        output = run.finished.stdout.decode(errors="replace")
        if not session.is_loaded and re.search(r"No module named '?pytest\b", output):
            lack = missing_pytest(tree, harness.root, harness.toolchain().program)
            return run._replace(cannot_run=lack)
        ran = session.files_run()
        prints = harness.prints
        if further := set(filter(tree.digest_at, ran)) - prints.keys():
            prints = harness.fingerprints(sorted({*prints, *further}))
        is_narrowed = self._selection.extent == "affected" and not session.new_modules
        harness.new_reach = updated(
            harness.reach if is_narrowed else ReachRecord(), session, prints
        )
        imported = {n: file for reach in session.reaches for n, file in reach.installed.items()}
        built = {file for reach in session.reaches for file in reach.extensions}
        absent = None if session.results else _MISSING_MODULE.search(output)
        read, written = session.files_read(), {p for each in session.reaches for p in each.written}
        endings = [each.rpartition("*")[2] for each in session.doctest_patterns]
        patterns = [
            f"{harness.root}/*{end}" for end in (*endings, *(NATIVE_SUFFIXES if built else ()))
        ]
        prose = prose_in_named_folders(tree, harness.root, ran if session.ran_code_unseen() else ())
        inputs = (*ran, *(read - written), *patterns, *prose, *built)
        new = [harness.relative(path) for path in session.new_modules]
        return run._replace(
            ended=session.is_finished,
            results=[
                *map(session.result_of, (*session.results, *session.repeated)),
                *file_results(harness, session),
            ],
            failures=list(failures_of(harness, session)),
            gaps=list(self._gaps(prints)),
            problems=[
                *installed_copies(tree, self._modules, imported),
                *outdated_extensions(tree, harness.root, built),
                *early_end(session),
                *assertions_off(session),
            ],
            running=[test.name for test in session.running()],
            spared=[session.result_of(test.id) for test in session.with_fate("spared")],
            widened=[f"{some(new)} now runs on import"] if new else (),
            inputs={path for path in inputs if not tree.is_tools_own(path)},
            products={path for path in written - read if not path.endswith(".py")},
            reads_unseen=session.ran_code_unseen(),
            watched=session.package_folders,
            lacks=f"{absent[0]}. Install the project and its dependencies." if absent else None,
        )

    def _gaps(self, prints: Mapping[str, ModulePrint]) -> Iterator[NotRun]:
        harness, session, selection = self._harness, self._session, self._selection
        declared = harness.declared(session.function_patterns)
        census = PythonCensus(harness, session, declared, prints)
        yield from census.of_collected(is_filtered=bool(selection.filter))
        if not (selection.ids or selection.filter):
            apart = harness.run_apart({test.path for test in session.tests.values()})
            scope = declared.keys() if selection.files is None else selection.files
            yield from census.of_sources({path for path in scope if not path.startswith(apart)})
