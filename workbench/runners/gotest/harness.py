"""A Go module under `go test`."""

import os
import re
from collections.abc import Set
from functools import cached_property

from workbench.core.process import find_program
from workbench.core.tool import Context
from workbench.languages.go.suites import is_test_file
from workbench.proof.command import ShellStep
from workbench.proof.harness import (
    CompleteRun,
    Environment,
    Harness,
    TestSelection,
    Toolchain,
    Watch,
    everything,
)
from workbench.proof.source_tree import SourceTree
from workbench.runners.gotest.sources import GoModule
from workbench.runners.gotest.watch import GoWatch, folders_of, run_pattern

_NO_GO = "go is not on PATH. Install it, as with `apt-get install golang-go` or `brew install go`."


def go_projects(context: Context, tree: SourceTree) -> list[Harness]:
    harnesses = (GoHarness(context, tree, folder) for folder in tree.folders_with("go.mod"))
    return [harness for harness in harnesses if harness.test_files()]


class GoHarness(Harness):
    family = "go"
    program_words = ("go test", "(GO) test", "gotestsum", "ginkgo")
    runner = "go"
    suffixes = (".go",)
    shared_files = ("go.work", "go.work.sum")
    has_features = sees_lines = True

    @cached_property
    def _module(self) -> GoModule:
        return GoModule(self.tree, self.root)

    def environment(self) -> Environment:
        # Otherwise go downloads the version that go.mod asks for.
        return Environment(variables={"GOTOOLCHAIN": os.environ.get("GOTOOLCHAIN", "path")})

    def watch(self, selection: TestSelection) -> Watch:
        return GoWatch(self, self._module, selection)

    def toolchain(self) -> Toolchain:
        if (go := find_program("go")) is None:
            return Toolchain("", missing=_NO_GO)
        return Toolchain(f"{os.path.realpath(go)} {self.suite.command}", [go])

    def test_files(self) -> Set[str]:
        return {path for path, file in self._module.files.items() if file.tests}

    def affected(self, complete: CompleteRun) -> TestSelection:
        module = self._module
        others = (
            p
            for p in complete.changed
            if (p not in module.sources and not is_test_file(p)) or "/testdata/" in p
        )
        if reasons := [
            f"{self.relative(path)} is no source of a package, or was removed" for path in others
        ]:
            return everything(*reasons[:5])
        packages = module.packages_using(complete.changed)
        packages.update(
            path if os.path.isdir(path) else os.path.dirname(path)
            for path in complete.failed.values()
        )
        in_doubt = module.opaque_packages() - packages if complete.changed else set()
        files = {path for path in module.files if os.path.dirname(path) in packages | in_doubt}
        widened = [f"{len(in_doubt):,} of the packages may start programs or read sources"]
        return TestSelection("affected", files, widened=widened if in_doubt else ())

    def plain_step(self, selection: TestSelection) -> ShellStep:
        # With the dots, go passes over a folder whose files are all left out of this build.
        folders = sorted(folders_of(self.root, selection) or ())
        packages = [self._package_argument(folder) for folder in folders] or ["./..."]
        flags = {**os.environ, **self.suite.env}.get("GOFLAGS", "")
        tags = ",".join([*re.findall(r"-tags=(\S+)", flags)[-1:], *self.features])
        pattern = run_pattern(selection)
        words = [
            *("go", "test"),
            *([f"-tags={tags}"] if self.features else []),
            "-count=1",
            *([f"-run={pattern}"] if pattern else []),
            *packages,
        ]
        return ShellStep(words, self.suite.env)

    def _package_argument(self, folder: str) -> str:
        files = (
            file for path, file in self._module.files.items() if os.path.dirname(path) == folder
        )
        is_always_built = any(not file.constraint for file in files)
        relative = "." if folder == str(self.root) else f"./{self.relative(folder)}"
        return relative if is_always_built else f"{relative}/..."
