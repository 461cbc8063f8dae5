"""What the watchers in `watchers/` report, gathered over all the processes of a run.

Each event has a `kind`:

    start, end        of one runner. `end` may say that it `lingers`, as in watch mode
    narrowed          it leaves tests out, as ordered
    widened           it cannot, for a `reason`
    began, over       a test by its `path` and `titles`, or a file where those are empty
    result            one test's, as soon as it is known
    file              all results of a file, which take the place of those
    printed           the `text` that a test or a file printed
    error             one that belongs to no file
    imports           the files that the imports of one led to
    loaded            every script that a process loaded, where imports cannot be told
    root hook         a file sets up the tests of other files
    snapshots         how many were `written`
    snapshot file     one that may be rewritten, and what it held `before`
"""

import os
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import msgspec

from workbench.proof.assessment import ending
from workbench.proof.harness import Event
from workbench.proof.results import TestResult
from workbench.runners.node.report import ReportedCase, ReportedFile, name_from, read_file


class RunEvents:
    def __init__(self, relative: Callable[[str], str]) -> None:
        self._relative = relative
        self._real = cache(os.path.realpath)
        self.runners: set[str] = set()
        self.unended: set[str] = set()
        """The processes whose runner has started and not ended."""
        self.is_lingering = self.is_narrowed = False
        self.widened: list[str] = []
        self.running: dict[tuple[str, str], str] = {}
        """The process of each test or file that has begun and not ended, by path and name."""
        self.begun: set[tuple[str, str]] = set()
        self._early: dict[tuple[str, str], ReportedFile] = {}
        self.whole_files: dict[tuple[str, str], list[ReportedFile]] = defaultdict(list)
        self.printed: dict[tuple[str, str], str] = defaultdict(str)
        self.errors: list[str] = []
        self.imports: dict[str, set[str]] = defaultdict(set)
        self.loaded: dict[str, set[str]] = defaultdict(set)
        """By process."""
        self.with_root_hooks: set[str] = set()
        self.snapshots_written = 0
        self.snapshot_files: dict[str, str] = {}

    def take(self, event: Event) -> list[TestResult]:
        """Note an event, and give the result that it holds."""
        kind, process = event["kind"], event["process"]
        path = self._real(event["path"]) if "path" in event else ""
        test = path, name_from(event.get("titles", ()))
        match kind:
            case "start":
                self.runners.add(event["runner"])
                self.unended.add(process)
            case "end":
                self.unended.discard(process)
                self.is_lingering |= event.get("lingers", False)
            case "narrowed":
                self.is_narrowed = True
            case "widened":
                self.widened.append(event["reason"])
            case "began":
                self.running[test] = process
                self.begun.add(test)
            case "over":
                self.running.pop(test, None)
            case "result":
                self.running.pop(test, None)
                case = msgspec.convert(event, ReportedCase)
                self._early.setdefault((process, path), ReportedFile(path)).cases.append(case)
                return [next(read_file(ReportedFile(path, [case]), self._relative(path))).result]
            case "file":
                self.running = {key: at for key, at in self.running.items() if key[0] != path}
                file = msgspec.convert(event | {"path": path}, ReportedFile)
                self.whole_files[process, path].append(file)
            case "printed":
                self.printed[test] = ending(f"{self.printed[test]}\n{event['text']}")
            case "error":
                self.errors.append(event["error"])
            case "imports":
                self.imports[event["from"]].update(event["to"])
            case "loaded":
                self.loaded[process].update(event["paths"])
            case "root hook":
                self.with_root_hooks.add(path)
            case "snapshots":
                self.snapshots_written += event["written"]
            case "snapshot file":
                self.snapshot_files[path] = event["before"]
        return []

    def files(self) -> list[ReportedFile]:
        """Each run of each file, as far as it came."""
        cut_short = (file for key, file in self._early.items() if key not in self.whole_files)
        whole = (file for files in self.whole_files.values() for file in files)
        return sorted([*whole, *cut_short], key=lambda file: file.path)
