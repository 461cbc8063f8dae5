"""One watched run of `go test`, through a shim that stands in front of `go`."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence, Set
from pathlib import Path

from workbench.proof.harness import Event, Harness, HarnessRun, TestSelection, Watch
from workbench.proof.lines import UNSEEN
from workbench.proof.results import TestResult
from workbench.runners.gotest.census import GoCensus
from workbench.runners.gotest.events import GoTranscript
from workbench.runners.gotest.results import GoResults
from workbench.runners.gotest.sources import GoModule
from workbench.runners.gotest.uncompiled import uncompiled

_CANNOT_FETCH = re.compile(
    r".*(dial tcp|module lookup disabled|requires go >=|missing go\.sum entry).*"
)
_WATCHER = shlex.join([sys.executable, "-I", "-S", str(Path(__file__).with_name("shim.py"))])
_SHIM = f"""#!/bin/sh
plain=$(printf %s "$PATH" | sed 's|[^:]*/workbench-watch-[^:]*/bin:||g')
go=$(PATH=$plain; command -v go) || {{ echo "sh: go: not found" >&2; exit 127; }}
case " $* " in *" test "*) PATH=$plain exec {_WATCHER} "${{0%/bin/go}}" "$go" "$@";; esac
exec "$go" "$@"
"""


def folders_of(root: Path, selection: TestSelection) -> set[str] | None:
    """The packages to run. None is all."""
    if selection.ids:
        return {os.path.normpath(root / each.partition("::")[0]) for each in selection.ids}
    return None if selection.files is None else set(map(os.path.dirname, selection.files))


def run_pattern(selection: TestSelection) -> str | None:
    names = [each.partition("::")[2] for each in selection.ids]
    if not (names and all(names)):
        return selection.filter
    paths = ("/".join(f"^{re.escape(part)}$" for part in name.split("/")) for name in names)
    return "|".join(sorted(paths)).replace(r"\#", "#")


class GoWatch(Watch):
    shims = {"go": _SHIM}

    def __init__(self, harness: Harness, module: GoModule, selection: TestSelection) -> None:
        self._harness, self._module, self._selection = harness, module, selection
        self._transcript, self._reader = GoTranscript(), GoResults(harness, module)
        self._open: set[str] = set()
        self._builds: set[tuple[str, ...]] = set()
        """The tags of each call of `go test`."""
        self._has_failed = False
        wanted = folders_of(harness.root, selection)
        every = set(map(os.path.dirname, module.files))
        orders: dict[str, object] = {"skipped": [], "run": None, "tags": []}
        if harness.own_command:
            skipped = [] if wanted is None else sorted(every - wanted)
            tags = list(harness.features)
            orders = {"skipped": skipped, "run": run_pattern(selection), "tags": tags}
        self.orders = orders | {"module": module.name}

    def take(self, events: Sequence[Event]) -> Sequence[TestResult]:
        results = []
        for event in events:
            if "tags" in event:
                self.has_reported = True
                self._builds.add(tuple(event["tags"]))
                self._open.add(event["process"])
            elif "exit" in event:
                self._open.discard(event["process"])
                self._has_failed |= bool(event["exit"])
            elif case := self._transcript.feed(event):
                results.append(self._reader.result(case))
        return results

    def running(self) -> Mapping[str, str]:
        return {f"{case.package} {case.name}": case.name for case in self._transcript.unfinished()}

    def begun(self) -> Set[str]:
        return {f"{package} {name}" for package, name in self._transcript.cases}

    def read(self, run: HarnessRun) -> HarnessRun:
        harness, module, transcript = self._harness, self._module, self._transcript
        selection = self._selection
        reported, output = transcript.reported(), transcript.outside_tests()
        results = [self._reader.result(case) for case in reported]
        absent = None if any(case.name for case in reported) else _CANNOT_FETCH.search(output)
        census_scope = set() if selection.ids or selection.filter else selection.files
        is_empty = "matched no packages" in output
        transcript.is_broken = self._has_failed and not (transcript.cases or is_empty)
        is_cut = self._open or transcript.is_broken or transcript.broken_packages()
        return run._replace(
            ended=self.has_reported and not is_cut,
            results=results,
            failures=list(self._reader.failures(transcript, reported)),
            gaps=list(GoCensus(harness, module, transcript).gaps(results, census_scope)),
            uncompiled=list(uncompiled(harness, module, self._builds)),
            running=[case.name for case in transcript.unfinished()],
            inputs=set(module.inputs()),
            lines={path: self._with_unseen(path, ran) for path, ran in run.lines.items()},
            reads_unseen=bool(module.opaque_packages()),
            lacks=absent[0].strip() if absent else None,
            output=output if self._has_failed else None,
        )

    def _with_unseen(self, path: str, ran: Set[int]) -> Set[int]:
        """A test may build a program and start it."""
        is_program = re.search(r"(?m)^package main\b", self._harness.tree.text(path))
        return {*ran, UNSEEN} if is_program and self._module.opaque_packages() else ran
