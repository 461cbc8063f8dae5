"""Running Vitest and Jest."""

import os
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from pathlib import Path

import msgspec

from workbench.core.process import Finished, find_program
from workbench.core.text import some
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import (
    BaselineRun,
    Harness,
    HarnessRun,
    ResultsHandler,
    TestSelection,
    Toolchain,
)
from workbench.runners.launch import (
    Event,
    ShellStep,
    following,
    path_with,
    script_steps,
    start,
    typed,
)
from workbench.runners.node.affected import affected_files
from workbench.runners.node.census import ScriptTests, read_tests
from workbench.runners.node.imports import (
    MODULE_SUFFIXES,
    SCRIPT_SUFFIXES,
    ImportGraph,
    looks_like_test,
)
from workbench.runners.node.reading import NodeRunReader
from workbench.runners.node.report import (
    TITLE_SEPARATOR,
    JsonReport,
)
from workbench.runners.node.script import TestScript, install_command, node_modules_above

_HERE = Path(__file__).parent
_INSTALL_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity")
_TYPE_TEST = re.compile(r"[.-](test|spec)-d\.\w+$|\.d\.ts$")


class NodeHarness(Harness):
    package: str
    suffixes = MODULE_SUFFIXES
    shared_files = (
        *(
            "package.json",
            "package-lock.json",
            "pnpm-lock.yaml",
            "pnpm-workspace.yaml",
            "yarn.lock",
        ),
        *(
            "bun.lock",
            "tsconfig.json",
            "tsconfig.base.json",
            "babel.config.js",
            ".env",
            ".env.test",
        ),
    )
    script: TestScript | None = None
    nested: Sequence[Path] = ()
    """The packages inside this one that run their own tests."""

    @abstractmethod
    def _reporting(self, folder: Path) -> list[str]:
        """The flags that make it write `report.json` and its events in a folder."""

    @abstractmethod
    def _file_argument(self, path: str) -> str: ...

    @cached_property
    def _own_step(self) -> ShellStep:
        configured = list(script_steps(self.suite.command, self.root))
        words, env = (
            configured[-1]
            if configured
            else self.script.step
            if self.script
            else ShellStep([self.package])
        )
        if self.package == "vitest" and not {"run", "--run"}.intersection(words):
            words = [*words, "--run"]
        programs = (folder / ".bin" / words[0] for folder in node_modules_above(self.root))
        program = next((str(each) for each in programs if each.exists()), words[0])
        arguments = (word for word in words[1:] if not word.startswith("--outputFile"))
        return ShellStep([program, *arguments], {**env, **self.suite.env})

    @cached_property
    def _toolchain(self) -> Toolchain:
        folders, program = node_modules_above(self.root), self._own_step.words[0]
        manifests = (folder / self.package / "package.json" for folder in folders)
        manifest = next((str(each) for each in manifests if each.exists()), None)
        if (node := find_program("node")) is None:
            return Toolchain("", missing="node is not on PATH. Install Node.js.")
        if not (
            self.suite.command or manifest or os.path.isabs(program) or find_program(self.package)
        ):
            remedy = install_command(self.tree, self.root, self.package)
            return Toolchain(
                "", missing=f"{self.package} is not installed for {self.root.name}. Run `{remedy}`."
            )
        records = (str(folder / name) for folder in folders for name in ("", *_INSTALL_RECORDS))
        identity = f"{os.path.realpath(node)} {manifest} {self.suite.command}"
        return Toolchain(identity, [node, *filter(None, [manifest]), *records])

    def toolchain(self) -> Toolchain:
        return self._toolchain

    @cached_property
    def _declared(self) -> dict[str, ScriptTests]:
        own = (path for path in self.tree.own_files(self.root) if path.endswith(SCRIPT_SUFFIXES))
        paths = (p for p in own if looks_like_test(self.relative(p)) and not _TYPE_TEST.search(p))
        return self.tree.facts(self.root, "script-tests-1", ScriptTests, paths, read_tests)

    def test_files(self) -> Set[str]:
        return {path for path, declared in self._declared.items() if declared.tests}

    @cached_property
    def _graph(self) -> ImportGraph:
        return ImportGraph(self.tree, self.root)

    def affected(self, baseline: BaselineRun) -> TestSelection:
        tests = {*self._declared, *baseline.test_files}
        return affected_files(self, self._graph, tests, self._own_step.words[1:], baseline)

    def _step(self, selection: TestSelection, flags: Sequence[str] = ()) -> ShellStep:
        names = [each.partition("::")[2].partition("\t")[0] for each in selection.ids]
        titles = "|".join(_escaped(name.replace(TITLE_SEPARATOR, " ")) for name in names)
        pattern = f"^({titles})$" if names and all(names) else selection.filter
        files = {
            str(self.root / each.partition("::")[0]) for each in selection.ids
        } or selection.files
        targets = [selection.path] if selection.path and not selection.ids else sorted(files or ())
        words = [
            *self._own_step.words,
            *flags,
            *([f"--testNamePattern={pattern}"] if pattern else []),
        ]
        if targets and flags:
            words.append("--passWithNoTests")
        return ShellStep([*words, *map(self._file_argument, targets)], self._own_step.env)

    def command(self, selection: TestSelection) -> str:
        return typed(self.context, self.root, self._step(selection))

    def execute(
        self, selection: TestSelection, timeout: float, on_results: ResultsHandler
    ) -> HarnessRun:
        if selection.files is not None and not selection.files:
            return HarnessRun("", Finished(0, b"", b"", 0, False, False, False), ended=True)
        reader = NodeRunReader(self, self._declared, self._graph, selection, self.nested)

        def on_events(events: list[Event]) -> None:
            on_results(reader.take(events), None)

        with following(on_events) as folder:
            step = self._step(selection, self._reporting(folder))
            programs = (each / ".bin" for each in node_modules_above(self.root))
            env = {"PATH": path_with(step, *programs), "WORKBENCH_EVENTS": str(folder)}
            finished = start(
                self.context, self.root, ShellStep(step.words, {**step.env, **env}), timeout
            )
            try:
                report = msgspec.json.decode((folder / "report.json").read_bytes(), type=JsonReport)
            except (OSError, msgspec.DecodeError):
                report = None
        run = HarnessRun(self.command(selection), finished, ended=report is not None)
        if report is None:
            return reader.broken_off(run)
        run = reader.read(run, report, self._own_step.words[1:])
        return run._replace(problems=[*run.problems, *self._skipped_steps()])

    def _skipped_steps(self) -> Iterator[Finding]:
        if self.script and self.script.skipped:
            others = some(self.script.skipped)
            message = f"Only {self.runner} ran of the `test` script, and not: {others}."
            yield Finding(
                ProofCode.SCRIPT_STEP_SKIPPED, "info", message, str(self.root / "package.json")
            )


class VitestHarness(NodeHarness):
    runner = package = "vitest"

    def _reporting(self, folder: Path) -> list[str]:
        reporters = ("default", "json", _HERE / "vitest-reporter.mjs")
        flags = [f"--outputFile.json={folder}/report.json", "--includeTaskLocation"]
        return [*(f"--reporter={each}" for each in reporters), *flags]

    def _file_argument(self, path: str) -> str:
        """It matches any path that holds it, so a few more files may run."""
        return f"./{self.relative(path)}"


class JestHarness(NodeHarness):
    runner = package = "jest"

    def _reporting(self, folder: Path) -> list[str]:
        reporters = (f"--reporters={each}" for each in ("default", _HERE / "jest-reporter.cjs"))
        flags = ["--json", f"--outputFile={folder}/report.json", "--testLocationInResults"]
        return [*reporters, *flags, "--watchAll=false"]

    def _file_argument(self, path: str) -> str:
        return _escaped(f"/{self.relative(path)}") + ("/" if os.path.isdir(path) else "$")


def _escaped(text: str) -> str:
    """For a JavaScript regular expression."""
    return re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", text)
