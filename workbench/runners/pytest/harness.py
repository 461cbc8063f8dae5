"""Running pytest."""

import json
import os
import re
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from pathlib import Path

import msgspec

from workbench.core.config import SuiteConfig
from workbench.core.text import some
from workbench.core.tool import Context
from workbench.files.digests import combined
from workbench.languages.python.fingerprint import ModulePrint, fingerprint
from workbench.proof.census import NotRun
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import (
    BaselineRun,
    Harness,
    HarnessRun,
    ResultsHandler,
    TestSelection,
    Toolchain,
    everything,
    run_apart,
)
from workbench.proof.named_paths import prose_in_named_folders
from workbench.proof.source_tree import SourceTree
from workbench.runners.launch import (
    Event,
    ShellStep,
    following,
    path_with,
    script_steps,
    start,
    typed,
    without_paths,
)
from workbench.runners.pytest.affected import ReachOfChanges
from workbench.runners.pytest.census import PytestCensus, PythonTests, declares_tests, read_tests
from workbench.runners.pytest.environment import missing_pytest, own_environment, python_toolchain
from workbench.runners.pytest.events import PytestSession
from workbench.runners.pytest.failures import assertions_off, early_end, failures_of, file_results
from workbench.runners.pytest.imports import (
    copied_projects,
    installed_copies,
    own_modules,
    remove_stale_bytecode,
)
from workbench.runners.pytest.reach import Function, ReachRecord, load_reach, save_reach, updated
from workbench.runners.pytest.settings import (
    SETTINGS_FILES,
    configures_pytest,
    own_invocation,
)

_PLUGIN_FOLDER = Path(__file__).with_name("plugin")
_NOTHING_COLLECTED = 5
_MISSING_MODULE = re.compile(r"ModuleNotFoundError: No module named '[\w.]+'")


class PytestHarness(Harness):
    runner = "pytest"
    suffixes = (".py",)
    shared_files = (
        *SETTINGS_FILES,
        "conftest.py",
        "uv.lock",
        "poetry.lock",
        "pdm.lock",
        ".python-version",
    )

    def __init__(
        self, context: Context, tree: SourceTree, root: Path, suite: SuiteConfig | None = None
    ) -> None:
        super().__init__(context, tree, root, suite)
        self.nested: Sequence[Path] = ()
        """The Python projects inside this one."""
        self._new_reach: ReachRecord | None = None
        self._changed_functions: Set[Function] = set()

    @cached_property
    def _toolchain(self) -> Toolchain:
        found = python_toolchain(self.tree, self.root)
        if self.suite.command:
            return Toolchain(combined([found.program, self.suite.command]), found.watched)
        return found

    def toolchain(self) -> Toolchain:
        return self._toolchain

    @cached_property
    def reach(self) -> ReachRecord:
        return load_reach(self.root, self.runner)

    @cached_property
    def _sources(self) -> list[str]:
        """Its own Python files, and those elsewhere that its tests are known to import."""
        known = (path for path in self.reach.imported if self.tree.digest_at(path))
        return sorted(
            {*known, *(path for path in self.tree.below(self.root) if path.endswith(".py"))}
        )

    def _fingerprints(self, paths: Sequence[str]) -> dict[str, ModulePrint]:
        return self.tree.facts(
            self.root, "python-prints-4", ModulePrint, paths, lambda _, text: fingerprint(text)
        )

    @cached_property
    def _prints(self) -> dict[str, ModulePrint]:
        return self._fingerprints(self._sources)

    def _declared(self, patterns: Sequence[str] = ()) -> dict[str, PythonTests]:
        functions = tuple(sorted({"test", *patterns}))
        paths = (path for path in self.tree.own_files(self.root) if path.endswith(".py"))
        kind = f"python-tests-{combined(functions)}"
        return self.tree.facts(
            self.root, kind, PythonTests, paths, lambda _, text: read_tests(text, functions)
        )

    def test_files(self) -> Set[str]:
        return {path for path, declared in self._declared().items() if declared.tests}

    def is_test_file(self, path: str) -> bool:
        return path.endswith(".py") and declares_tests(self.tree.read(path))

    def affected(self, baseline: BaselineRun) -> TestSelection:
        if self.reach.started != baseline.started:
            return everything("there is no record of what each test ran")
        changes = ReachOfChanges(self, self.reach, self._prints, baseline)
        self._changed_functions = changes.functions
        return changes.selection()

    def _step(self, targets: Sequence[str] = (), name_filter: str | None = None) -> ShellStep:
        if configured := list(script_steps(self.suite.command, self.root)):
            words, env = configured[-1]
            program, arguments = list(words[:1]), list(words[1:])
        else:
            own = own_invocation(self.tree, self.root)
            program, arguments, env = (
                [self._toolchain.program or "python", "-m", "pytest"],
                list(own.words),
                own.env,
            )
        if targets:
            arguments = without_paths(arguments, self.root)
        else:
            apart = (
                f for f in self.nested if configures_pytest(self.tree, f) or own_environment(f)
            )
            arguments += sorted(f"--ignore={self.relative(str(folder))}" for folder in apart)
        arguments += [f"-k={name_filter}"] if name_filter else []
        targets = [f"./{each}" if each.startswith(("-", "@")) else each for each in targets]
        return ShellStep([*program, *arguments, *targets], {**env, **self.suite.env})

    def _selection_step(self, selection: TestSelection) -> ShellStep:
        targets = [selection.path] if selection.path else sorted(selection.files or ())
        return self._step([self.relative(path) for path in targets], selection.filter)

    def command(self, selection: TestSelection) -> str:
        return typed(self.context, self.root, self._selection_step(selection))

    def execute(
        self, selection: TestSelection, timeout: float, on_results: ResultsHandler
    ) -> HarnessRun:
        session, step = PytestSession(self._prints), self._selection_step(selection)
        modules = own_modules(self.tree, self.root, self._sources)
        for folder in copied_projects(self.tree, self._toolchain.watched[1:]):
            sources = (path for path in self.tree.below(folder) if path.endswith(".py"))
            modules = own_modules(self.tree, folder, sources) | modules
        variables = {**os.environ, **step.env}
        remove_stale_bytecode(
            (p for p in self.tree.paths if p.endswith(".py")), variables.get("PYTHONPYCACHEPREFIX")
        )

        def on_events(events: list[Event]) -> None:
            results = [result for event in events for result in session.take(event)]
            on_results(results, len(session.with_fate("chosen")) or None)

        with following(on_events) as folder:
            (folder / "orders.json").write_text(json.dumps(self._orders(selection, set(modules))))
            import_path = filter(None, (variables.get("PYTHONPATH"), str(_PLUGIN_FOLDER)))
            env = {
                "PYTHONPATH": os.pathsep.join(import_path),
                "WORKBENCH_PYTEST_FOLDER": str(folder),
            }
            if self._toolchain.watched:
                env["PATH"] = path_with(step, os.path.dirname(self._toolchain.watched[0]))
            words = [*step.words, "-p", "workbench_pytest"]
            finished = start(
                self.context, self.root, ShellStep(words, {**step.env, **env}), timeout
            )
        session.close()
        if not session.is_loaded and re.search(rb"No module named '?pytest\b", finished.stdout):
            return HarnessRun(
                "",
                finished,
                False,
                cannot_run=missing_pytest(self.tree, self.root, self._toolchain.program),
            )
        if finished.exit_code == _NOTHING_COLLECTED:
            finished = msgspec.structs.replace(finished, exit_code=0)
        return self._read(
            session,
            selection,
            HarnessRun(self.command(selection), finished, session.is_finished),
            modules,
        )

    def _orders(self, selection: TestSelection, modules: Set[str]) -> dict[str, object]:
        keepers = {
            path: {str(each.first_line): each.keeps for each in module.functions if each.keeps}
            for path, module in self._prints.items()
        }
        return {
            "top": str(self.tree.root),
            "root": str(self.root),
            "keepers": keepers,
            "spared": list(selection.spared),
            "only": list(selection.ids),
            "narrowed": selection.extent != "whole",
            "imported": list(self.reach.imported),
            "packages": list({name.partition(".")[0] for name in modules}),
        }

    def _read(
        self,
        session: PytestSession,
        selection: TestSelection,
        run: HarnessRun,
        modules: dict[str, str],
    ) -> HarnessRun:
        ran = session.files_run()
        prints = self._fingerprints(sorted({*self._sources, *filter(self.tree.digest_at, ran)}))
        is_narrowed = selection.extent == "affected" and not session.new_modules
        self._new_reach = updated(self.reach if is_narrowed else ReachRecord(), session, prints)
        imported = {n: file for reach in session.reaches for n, file in reach.installed.items()}
        output = run.finished.stdout.decode(errors="replace")
        absent = None if session.results else _MISSING_MODULE.search(output)
        read, written = session.files_read(), session.files_written()
        doctests = (f"{self.root}/*{each.rpartition('*')[2]}" for each in session.doctest_patterns)
        prose = prose_in_named_folders(
            self.tree, self.root, ran if session.ran_code_unseen() else ()
        )
        new = [self.relative(path) for path in session.new_modules]
        return run._replace(
            results=[*map(session.result_of, session.results), *file_results(self, session)],
            failures=list(failures_of(self, session, self._step(["_"]))),
            gaps=list(self._gaps(session, selection, prints)),
            problems=[
                *installed_copies(self.tree, modules, imported),
                *early_end(session),
                *assertions_off(session),
            ],
            running=[test.name for test in session.running()],
            spared=[session.result_of(test.id) for test in session.with_fate("spared")],
            widened=[f"{some(new)} now runs on import"] if new else (),
            inputs={
                p
                for p in (*ran, *(read - written), *doctests, *prose)
                if not self.tree.is_tools_own(p)
            },
            products={p for p in written - read if not p.endswith(".py")},
            reads_unseen=session.ran_code_unseen(),
            watched=session.package_folders,
            lacks=f"{absent[0]}. Install the project and its dependencies." if absent else None,
        )

    def _gaps(
        self, session: PytestSession, selection: TestSelection, prints: dict[str, ModulePrint]
    ) -> Iterator[NotRun]:
        declared = self._declared(session.function_patterns)
        census = PytestCensus(self, session, declared, prints)
        yield from census.of_collected(is_filtered=bool(selection.filter))
        if not (selection.ids or selection.filter):
            apart = run_apart(self.nested, {test.path for test in session.tests.values()})
            scope = declared.keys() if selection.files is None else selection.files
            yield from census.of_sources({path for path in scope if not path.startswith(apart)})

    def keep(self, started: float) -> list[Finding]:
        assert self._new_reach
        self._new_reach.started = started
        self.reach = self._new_reach
        save_reach(self.root, self.runner, self.reach)
        return list(self._untested(self._changed_functions))

    def _untested(self, changed: Set[Function]) -> Iterator[Finding]:
        for path, function in self.reach.never_run(changed):
            message = f"{function.name} changed and no test ran it, so green says nothing about it."
            yield Finding(ProofCode.UNTESTED_CHANGE, "warning", message, path, function.line)
