"""The harnesses of Vitest, Jest, mocha and `node --test`.

A package has one, named after its first runner. The watchers report whichever its command starts.
"""

import os
import re
from collections.abc import Sequence, Set
from functools import cached_property
from itertools import takewhile

from workbench.commands.reading import simple_commands
from workbench.core.process import find_program
from workbench.languages.javascript.manifests import installed
from workbench.languages.javascript.suites import is_test_file
from workbench.proof.command import ShellStep
from workbench.proof.harness import (
    CompleteRun,
    Environment,
    Harness,
    TestSelection,
    Toolchain,
    Watch,
)
from workbench.runners.commands.package_scripts import (
    PACKAGE_MANAGERS,
    install_command,
    manifest_fault,
    node_modules_above,
    plain_call,
)
from workbench.runners.node.affected import affected_files
from workbench.runners.node.census import ScriptTests, read_tests
from workbench.runners.node.imports import MODULE_SUFFIXES, SCRIPT_SUFFIXES, ImportGraph
from workbench.runners.node.watch import NodeWatch, escaped, name_pattern, named_files

_INSTALL_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity")
_TYPE_TEST = re.compile(r"[.-](test|spec)-d\.\w+$|\.d\.ts$")


class NodeHarness(Harness):
    family = "node"
    sees_lines = True
    program_words = ("vitest", "jest", "mocha", "node", "npx", "turbo", *PACKAGE_MANAGERS)
    default_call: tuple[str, ...]
    """The runner's command line in a package without a `test` script."""
    filter_flag = "--testNamePattern"
    suffixes = MODULE_SUFFIXES
    shared_files = (
        *("package.json", "package-lock.json", "pnpm-lock.yaml", "pnpm-workspace.yaml"),
        *("yarn.lock", "bun.lock", "tsconfig.json", "tsconfig.base.json", "babel.config.js"),
        *(".env", ".env.test", ".npmrc", "turbo.json"),
    )

    @cached_property
    def _plain_call(self) -> ShellStep:
        name, call = self.default_call[0], plain_call(self.tree, self.root)
        words, env = call if call and call.words[0] == name else ShellStep(self.default_call)
        program = str(installed(self.root, f".bin/{name}") or name)
        return ShellStep([program, *words[1:]], {**env, **self.suite.env})

    @cached_property
    def _toolchain(self) -> Toolchain:
        folders, package = node_modules_above(self.root), self.default_call[0]
        manifest = installed(self.root, f"{package}/package.json")
        if (node := find_program("node")) is None:
            return Toolchain("", missing="node is not on PATH. Install Node.js.")
        missing = manifest_fault(self.tree, self.root)
        if not (missing or os.path.isabs(self._plain_call.words[0]) or find_program(package)):
            remedy = install_command(self.tree, self.root, package)
            missing = f"{package} is not installed for {self.root.name}. Run `{remedy}`."
        records = (str(folder / name) for folder in folders for name in ("", *_INSTALL_RECORDS))
        identity = f"{os.path.realpath(node)} {manifest} {self.suite.command}"
        return Toolchain(
            identity, [node, *([str(manifest)] if manifest else []), *records], missing
        )

    def toolchain(self) -> Toolchain:
        return self._toolchain

    @cached_property
    def _declared(self) -> dict[str, ScriptTests]:
        own = (path for path in self.tree.own_files(self.root) if path.endswith(SCRIPT_SUFFIXES))
        paths = (p for p in own if is_test_file(self.relative(p)) and not _TYPE_TEST.search(p))
        return self.tree.facts(self.root, "script-tests-1", ScriptTests, paths, read_tests)

    def test_files(self) -> Set[str]:
        return {path for path, declared in self._declared.items() if declared.tests}

    @cached_property
    def _graph(self) -> ImportGraph:
        return ImportGraph(self.tree, self.root)

    @property
    def _script_words(self) -> list[str]:
        """Also those of the package's own script, where a command further out starts that."""
        texts = (command.text for command in self.candidates)
        words = (word for text in texts for each in simple_commands(text) for word in each.words)
        return [*self._plain_call.words[1:], *words]

    def environment(self) -> Environment:
        return Environment([str(folder / ".bin") for folder in node_modules_above(self.root)])

    def affected(self, complete: CompleteRun) -> TestSelection:
        tests = {
            *complete.test_files,
            *(p for p in complete.changed if self._may_test(p, complete)),
        }
        return affected_files(self, self._graph, tests, self._script_words, complete)

    def _may_test(self, path: str, complete: CompleteRun) -> bool:
        """Only the runner knows which files its settings take for tests."""
        return path.endswith(MODULE_SUFFIXES) and (
            path in self._declared
            or path in complete.added
            or b"import.meta.vitest" in self.tree.read(path)
        )

    def plain_step(self, selection: TestSelection) -> ShellStep:
        """A partial run is spelled out, so that a person can repeat it. The watcher narrows any."""
        words, env = self._plain_call
        is_by_path = selection.path and not selection.ids
        paths = [selection.path or ""] if is_by_path else named_files(self.root, selection) or []
        return ShellStep(self._with_selection(words, paths, selection), env)

    def _with_selection(
        self, words: Sequence[str], paths: Sequence[str], selection: TestSelection
    ) -> list[str]:
        """The paths go before the flags, of which the last might take them for its value."""
        start = list(takewhile(lambda word: not word.startswith("-"), words))
        pattern = name_pattern(selection)
        flags = [*words[len(start) :], *([f"{self.filter_flag}={pattern}"] if pattern else [])]
        return [*start, *map(self._file_argument, paths), *flags]

    def _file_argument(self, path: str) -> str:
        return f"./{self.relative(path)}"

    def watch(self, selection: TestSelection) -> Watch:
        return NodeWatch(self, selection, self._declared, self._graph, self._script_words)


class VitestHarness(NodeHarness):
    runner = "vitest"
    default_call = ("vitest",)

    def plain_step(self, selection: TestSelection) -> ShellStep:
        words, env = super().plain_step(selection)
        return ShellStep([*words, *([] if {"run", "--run"} & set(words) else ["--run"])], env)


class JestHarness(NodeHarness):
    runner = "jest"
    default_call = ("jest",)

    def _file_argument(self, path: str) -> str:
        return escaped(f"/{self.relative(path)}") + ("/" if os.path.isdir(path) else "$")


class MochaHarness(NodeHarness):
    runner = "mocha"
    default_call = ("mocha",)
    filter_flag = "--grep"

    def _with_selection(
        self, words: Sequence[str], paths: Sequence[str], selection: TestSelection
    ) -> list[str]:
        # A path would take the place of mocha's default folder, and so of the helpers in it.
        has_filter = any(re.match(r"-[gfi]$|--(f?grep|invert)", word) for word in words)
        return super()._with_selection(words, (), TestSelection() if has_filter else selection)


class NodeTestHarness(NodeHarness):
    runner = "node"
    default_call = ("node", "--test")

    def _with_selection(
        self, words: Sequence[str], paths: Sequence[str], selection: TestSelection
    ) -> list[str]:
        """Its filter does not match a test with its groups, so ids select whole files."""
        flags = [f"--test-name-pattern={selection.filter}"] if selection.filter else []
        files = named_files(self.root, selection) or ()
        return [*words[:2], *flags, *words[2:], *map(self._file_argument, files)]
