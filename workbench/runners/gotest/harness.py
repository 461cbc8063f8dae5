"""Running `go test` in one module."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property

from workbench.core.process import Finished, find_program
from workbench.core.tool import Context
from workbench.proof.assessment import beginning, ending
from workbench.proof.harness import (
    Baseline,
    Harness,
    HarnessRun,
    ResultsHandler,
    TestSelection,
    Toolchain,
    everything,
)
from workbench.proof.harness_project import HarnessProject
from workbench.proof.results import TestFailure, TestResult
from workbench.proof.source_tree import SourceTree
from workbench.runners.gotest.census import gaps_in
from workbench.runners.gotest.events import GoCase, GoTranscript
from workbench.runners.gotest.sources import GoModule
from workbench.runners.launch import ShellStep, make_recipe, script_steps, start, typed

_NO_GO = "go is not on PATH. Install it, as with `apt-get install golang-go` or `brew install go`."
_PLACE = re.compile(r"([^\s:]*\.go):(\d+)")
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
            for word in words
            if not re.fullmatch(r"\.(/.*)?|all", word) or word.endswith(".out")
        ]
        return ShellStep(kept, {**env, **self.suite.env})

    def toolchain(self) -> Toolchain:
        if (go := find_program("go")) is None:
            return Toolchain("", missing=_NO_GO)
        return Toolchain(f"{os.path.realpath(go)} {self.suite.command}", [go])

    def test_files(self) -> Set[str]:
        return {path for path, file in self._module.files.items() if file.tests}

    def affected(self, baseline: Baseline) -> TestSelection:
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

        def on_lines(lines: list[bytes]) -> None:
            if ended := [self._result(case) for line in lines if (case := transcript.feed(line))]:
                on_results(ended, None)

        # Otherwise go downloads the version that go.mod asks for.
        env = {"GOTOOLCHAIN": os.environ.get("GOTOOLCHAIN", "path"), **step.env}
        finished = start(self.context, self.root, ShellStep(step.words, env), timeout, on_lines)
        cases = list(transcript.cases.values())
        packages = {case.package: case for case in cases if not case.name}
        broken = {
            case.package
            for case in cases
            if case.package not in packages or not packages[case.package].outcome
        }
        failed = {case.package for case in cases if case.name and case.outcome == "failed"}
        silent = [case for case in cases if case.name and case.outcome is None]
        broken.update(
            case.package for case in silent if packages.get(case.package, case).outcome != "failed"
        )
        reported = [
            c
            for c in cases
            if c.outcome and (c.name or (c.outcome == "failed" and c.package not in failed))
        ]
        results = [self._result(case) for case in reported]
        output = "\n".join(
            [
                *transcript.text,
                *transcript.builds.values(),
                *(packages[p].output for p in broken if p in packages),
            ]
        )
        absent = None if any(case.name for case in cases) else _CANNOT_FETCH.search(output)
        by_name = selection.ids or selection.filter
        return HarnessRun(
            command=self.command(selection),
            finished=finished,
            ended=not broken
            and bool(cases or not finished.exit_code or "matched no packages" in output),
            results=results,
            failures=list(self._failures(transcript, reported)),
            gaps=list(
                gaps_in(
                    self, self._module, transcript, results, set() if by_name else selection.files
                )
            ),
            running=[case.name for case in silent],
            inputs=set(self._module.inputs()),
            reads_unseen=bool(self._module.opaque_packages()),
            lacks=absent[0].strip() if absent else None,
            output=output,
        )

    @cached_property
    def _places(self) -> Mapping[tuple[str, str], tuple[str, int]]:
        files = self._module.files.items()
        # A namesake behind a build constraint is the less likely one.
        ordered = sorted(files, key=lambda each: not each[1].constraint)
        return {
            (os.path.dirname(path), t.name): (path, t.line)
            for path, file in ordered
            for t in file.tests
            if not t.parents
        }

    def _result(self, case: GoCase) -> TestResult:
        folder = self._module.folder_of(case.package) or str(self.root)
        relative = os.path.relpath(folder, self.root)
        path, line = self._places.get((folder, case.name.partition("/")[0])) or (folder, None)
        detail = (
            _PLACE.sub("", case.output.strip().rpartition("\n")[2], count=1).strip(": ")
            if case.outcome == "skipped"
            else ""
        )
        test_id = f"{relative}::{case.name}" if case.name else relative
        return TestResult(
            test_id, case.name or case.package, path, line, case.outcome or "not run", detail
        )

    def _failures(
        self, transcript: GoTranscript, reported: Sequence[GoCase]
    ) -> Iterator[TestFailure]:
        failed = [case for case in reported if case.outcome == "failed"]
        parents = {
            (c.package, c.name[:end]): c
            for c in failed
            for end in range(len(c.name))
            if c.name[end] == "/"
        }
        for case in failed:
            if (case.package, case.name) in parents:
                continue
            # A subtest's panic is printed under the test around it.
            around = transcript.cases.get((case.package, case.name.partition("/")[0]), case)
            output = (
                case.output
                or around.output
                or transcript.cases.get((case.package, ""), case).output
            )
            if case.failed_build:
                output = (
                    transcript.builds.get(case.failed_build) or "\n".join(transcript.text) or output
                )
            elif not case.name:
                output += "".join(
                    c.output
                    for c in transcript.cases.values()
                    if c.package == case.package and c.outcome is None
                )
            result = self._result(case)
            path, line = self._place_in(output, result) or (result.path, result.line)
            message = re.sub(r"(?m)^(#.*| +)", "", output.partition("\ngoroutine ")[0]).strip()
            message = (
                "\n".join(message.split("\n")[-8:])
                if case.name and "panic:" not in message
                else message
            )
            rerun = self.command(TestSelection(ids=[result.id]))
            yield TestFailure(
                result.id,
                result.name,
                path,
                line,
                beginning(message) or "It printed nothing.",
                ending(output),
                rerun,
            )

    def _place_in(self, output: str, result: TestResult) -> tuple[str, int] | None:
        """A panic's innermost frame in the project, or the last line that the test printed from."""
        folder = result.path if result.line is None else os.path.dirname(result.path)
        logged, _, stack = output.partition("\ngoroutine ")
        starts = re.findall(r"(?m)^\s*(?:vet: )?" + _PLACE.pattern, logged)
        for name, line in _PLACE.findall(stack) or (
            starts if result.line is None else starts[::-1]
        ):
            for base in (self.root, folder) if result.line is None else (folder,):
                if self.tree.lists(path := os.path.normpath(os.path.join(base, name))):
                    return path, int(line)
        return None
