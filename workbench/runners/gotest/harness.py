"""Running `go test` in one module."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence, Set
from functools import cached_property, partial
from itertools import pairwise

from workbench.core.process import Finished, find_program
from workbench.core.tool import Context
from workbench.proof.harness import (
    BaselineRun,
    Harness,
    HarnessRun,
    ResultsHandler,
    TestSelection,
    Toolchain,
    everything,
)
from workbench.proof.harness_project import HarnessProject
from workbench.proof.source_tree import SourceTree
from workbench.runners.gotest.census import gaps_in
from workbench.runners.gotest.events import GoTranscript
from workbench.runners.gotest.results import GoResults
from workbench.runners.gotest.sources import GoModule
from workbench.runners.gotest.uncompiled import BUILT_FILES, uncompiled
from workbench.runners.launch import ShellStep, make_recipe, script_steps, start, typed

_NO_GO = "go is not on PATH. Install it, as with `apt-get install golang-go` or `brew install go`."
_TAKES_PATH = re.compile(r"--?(\w*profile|coverpkg|trace|o|outputdir|modfile|overlay|exec)")
_CANNOT_FETCH = re.compile(
    r".*(dial tcp|module lookup disabled|requires go >=|missing go\.sum entry).*"
)


def go_projects(context: Context, tree: SourceTree) -> list[HarnessProject]:
    harnesses = (GoHarness(context, tree, folder) for folder in tree.folders_with("go.mod"))
    return [HarnessProject(harness) for harness in harnesses if harness.test_files()]


class GoHarness(Harness):
    runner = "go"
    suffixes = (".go",)
    shared_files = ("go.work", "go.work.sum")
    has_features = True

    @cached_property
    def _module(self) -> GoModule:
        return GoModule(self.tree, self.root)

    @cached_property
    def _own_step(self) -> ShellStep:
        """Without its packages."""
        script = self.suite.command or make_recipe(self.tree.text(self.root / "Makefile"))
        steps = list(script_steps(script, self.root))
        calls = [
            step for step in steps if self.suite.command or list(step.words[:2]) == ["go", "test"]
        ]
        is_plain = len(calls) == 1 and all(step.words[0] != "cd" for step in steps)
        words, env = calls[-1] if is_plain or self.suite.command else ShellStep(["go", "test"])
        kept = [
            word
            for previous, word in pairwise(["", *words])
            if _TAKES_PATH.fullmatch(previous) or not re.fullmatch(r"\.(/.*)?|all", word)
        ]
        return ShellStep(kept, {**env, **self.suite.env})

    def toolchain(self) -> Toolchain:
        if (go := find_program("go")) is None:
            return Toolchain("", missing=_NO_GO)
        return Toolchain(f"{os.path.realpath(go)} {self.suite.command}", [go])

    def test_files(self) -> Set[str]:
        return {path for path, file in self._module.files.items() if file.tests}

    def affected(self, baseline: BaselineRun) -> TestSelection:
        module = self._module
        others = (
            p
            for p in baseline.changed
            if (p not in module.sources and not p.endswith("_test.go")) or "/testdata/" in p
        )
        if reasons := [
            f"{self.relative(path)} is no source of a package, or was removed" for path in others
        ]:
            return everything(*reasons[:5])
        packages = module.packages_reaching(baseline.changed)
        packages.update(
            path if os.path.isdir(path) else os.path.dirname(path)
            for path in baseline.failed.values()
        )
        in_doubt = module.opaque_packages() - packages if baseline.changed else set()
        files = {path for path in module.files if os.path.dirname(path) in packages | in_doubt}
        widened = [f"{len(in_doubt):,} of the packages may start programs or read sources"]
        return TestSelection("affected", files, widened=widened if in_doubt else ())

    def _step(self, selection: TestSelection, *flags: str) -> ShellStep:
        named = [each.partition("::") for each in selection.ids]
        folders = {os.path.normpath(self.root / folder) for folder, _, _ in named}
        folders = folders or {os.path.dirname(path) for path in selection.files or ()}
        pattern = selection.filter
        if named and all(name for _, _, name in named):
            paths = (
                "/".join(f"^{re.escape(part)}$" for part in name.split("/")) for _, _, name in named
            )
            pattern = "|".join(sorted(paths)).replace(r"\#", "#")
        # With the dots, go passes over a folder whose files are all left out of this build.
        packages = [self._package_argument(folder) for folder in sorted(folders)] or ["./..."]
        words = [
            *self._own_step.words,
            *flags,
            *(self._tags() if self.features else ()),
            "-count=1",
            *([f"-run={pattern}"] if pattern else []),
            *packages,
        ]
        return ShellStep(words, self._own_step.env)

    def _package_argument(self, folder: str) -> str:
        files = (
            file for path, file in self._module.files.items() if os.path.dirname(path) == folder
        )
        is_always_built = any(not file.constraint for file in files)
        relative = "." if folder == str(self.root) else f"./{self.relative(folder)}"
        return relative if is_always_built else f"{relative}/..."

    def command(self, selection: TestSelection) -> str:
        return typed(self.context, self.root, self._step(selection))

    def execute(
        self, selection: TestSelection, timeout: float, on_results: ResultsHandler
    ) -> HarnessRun:
        if selection.files is not None and not selection.files:
            return HarnessRun("", Finished(0, b"", b"", 0, False, False, False), ended=True)
        transcript, step = GoTranscript(), self._step(selection, "-json")
        reader = GoResults(self, self._module)

        def on_lines(lines: list[bytes]) -> None:
            if ended := [reader.result(case) for line in lines if (case := transcript.feed(line))]:
                on_results(ended, None)

        # Otherwise go downloads the version that go.mod asks for.
        env = {"GOTOOLCHAIN": os.environ.get("GOTOOLCHAIN", "path"), **step.env}
        finished = start(self.context, self.root, ShellStep(step.words, env), timeout, on_lines)
        reported, output = transcript.reported(), transcript.outside_tests()
        results = [reader.result(case) for case in reported]
        absent = None if any(case.name for case in reported) else _CANNOT_FETCH.search(output)
        census_scope = set() if selection.ids or selection.filter else selection.files
        has_started = transcript.cases or not finished.exit_code or "matched no packages" in output
        return HarnessRun(
            command=self.command(selection),
            finished=finished,
            ended=bool(has_started) and not transcript.broken_packages(),
            results=results,
            failures=list(reader.failures(transcript, reported)),
            gaps=list(gaps_in(self, self._module, transcript, results, census_scope)),
            uncompiled=list(
                uncompiled(self, self._module, partial(self._built_with, env, timeout))
            ),
            running=[case.name for case in transcript.unfinished()],
            inputs=set(self._module.inputs()),
            reads_unseen=bool(self._module.opaque_packages()),
            lacks=absent[0].strip() if absent else None,
            output=output,
        )

    def _built_with(self, env: Mapping[str, str], timeout: float, tags: Sequence[str]) -> set[str]:
        words = ["go", "list", "-e", *self._tags(tags), "-f", BUILT_FILES, "./..."]
        listed = start(self.context, self.root, ShellStep(words, env), timeout)
        return set(os.fsdecode(listed.stdout).split("\n"))

    def _tags(self, more: Sequence[str] = ()) -> list[str]:
        """A later `-tags` replaces an earlier one, so this repeats the project's own."""
        step = self._own_step
        flags = shlex.join([*{**os.environ, **step.env}.get("GOFLAGS", "").split(), *step.words])
        own = re.findall(r"-tags[= ]'?([\w.,]+(?: [\w., ]+(?='))?)", flags)[-1:]
        tags = ",".join((*own, *self.features, *more)).replace(" ", ",")
        return [f"-tags={tags}"] if tags else []
