"""Running Vitest and Jest."""

import os
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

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
    without_paths,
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
_COVERAGE_SWITCH = re.compile(r"--(coverage(\.enabled)?|collect-?[cC]overage)(=.*)?")
_TYPE_TEST = re.compile(r"[.-](test|spec)-d\.\w+$|\.d\.ts$")


class NodeHarness(Harness):
    package: str
    no_coverage: str
    """The flag that turns coverage off."""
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
    def _own_paths(self) -> set[str]:
        """The files and folders that the script limits the runner to."""
        words = self._own_step.words
        calls = (n for n, word in enumerate(words) if self.package in os.path.basename(word))
        arguments = [w for w in words[next(calls, len(words)) + 1 :] if w not in ("run", "--run")]
        return set(arguments).difference(without_paths(arguments, self.root))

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
        script = self._own_step.words[1:]
        within = tuple(os.path.normpath(self.root / word) for word in self._own_paths) or ("",)
        new = (p for p in baseline.changed if p.startswith(within) and self._may_test(p, baseline))
        return affected_files(self, self._graph, {*baseline.test_files, *new}, script, baseline)

    def _may_test(self, path: str, baseline: BaselineRun) -> bool:
        """Only the runner knows which files its settings take for tests."""
        return path.endswith(MODULE_SUFFIXES) and (
            path in self._declared
            or path in baseline.added
            or b"import.meta.vitest" in self.tree.read(path)
        )

    def _step(self, selection: TestSelection, flags: Sequence[str] = ()) -> ShellStep:
        names = [each.partition("::")[2].partition("\t")[0] for each in selection.ids]
        titles = "|".join(_escaped(name.replace(TITLE_SEPARATOR, " ")) for name in names)
        pattern = f"^({titles})$" if names and all(names) else selection.filter
        files = {
            str(self.root / each.partition("::")[0]) for each in selection.ids
        } or selection.files
        targets = [selection.path] if selection.path and not selection.ids else sorted(files or ())
        words = [*self._own_step.words]
        if targets:
            words = [word for word in words if word not in self._own_paths]
        if (targets or pattern) and flags:
            # Part of a suite cannot reach the threshold of the whole.
            words = [word for word in words if not _COVERAGE_SWITCH.fullmatch(word)]
            flags = [*flags, self.no_coverage]
        words += [*flags, *([f"--testNamePattern={pattern}"] if pattern else [])]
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
    no_coverage = "--coverage.enabled=false"

    def _reporting(self, folder: Path) -> list[str]:
        # Vite 6 refuses to read a file outside the project, but leaves a data URL to Node.
        stub = f'export {{ default }} from "{(_HERE / "vitest-reporter.mjs").as_uri()}"'
        reporters = ("default", "json", f"data:text/javascript,{quote(stub, safe='')}")
        flags = [f"--outputFile.json={folder}/report.json", "--includeTaskLocation"]
        return [*(f"--reporter={each}" for each in reporters), *flags]

    def _file_argument(self, path: str) -> str:
        """It matches any path that holds it, so a few more files may run."""
        return f"./{self.relative(path)}"


class JestHarness(NodeHarness):
    runner = package = "jest"
    no_coverage = "--coverage=false"

    def _reporting(self, folder: Path) -> list[str]:
        reporters = (f"--reporters={each}" for each in ("default", _HERE / "jest-reporter.cjs"))
        flags = ["--json", f"--outputFile={folder}/report.json", "--testLocationInResults"]
        return [*reporters, *flags, "--watchAll=false"]

    def _file_argument(self, path: str) -> str:
        return _escaped(f"/{self.relative(path)}") + ("/" if os.path.isdir(path) else "$")


def _escaped(text: str) -> str:
    """For a JavaScript regular expression."""
    return re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", text)
