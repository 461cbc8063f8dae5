"""What the watchers of both runners share: the orders, the events and each test's reach."""

from __future__ import annotations

import inspect
import json
import os
import sys
from collections.abc import Sequence
from json import dumps
from os import getpid, write
from typing import Any

from . import lines
from .paths import loaded_modules, private
from .reach import Reach, ReachRecorder

MAX_TEXT_CHARACTERS = 50_000
BETWEEN_TESTS = "runs outside any test"
HOOKS_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

_SCRATCH = os.environ.get("WORKBENCH_WATCH", "")
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_APPEND


class Reporter:
    """Speaks for one process of one project's run."""

    active: Reporter | None = None
    """Set while a runner is at work, so that one which a test starts is not reported."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        with open(os.path.join(folder, "orders.json"), encoding="utf-8") as file:
            self.orders: dict[str, Any] = json.load(file)
        self.recorder = ReachRecorder(self.orders["top"], self.orders["keepers"])
        self._shared = [self.recorder.reach]
        self._reaches: dict[str, Reach] = {}
        self._files: dict[object, str] = {}
        self._descriptors: dict[int, int] = {}

    @classmethod
    def for_folder(cls, folder: str) -> Reporter | None:
        """That of the project in which a runner works, as `proof/watching.py` tells."""
        try:
            with open(os.path.join(_SCRATCH or "/", "projects.json"), encoding="utf-8") as file:
                projects = [each for each in json.load(file) if each["family"] == "python"]
        except OSError:
            return None
        here = os.path.join(os.path.realpath(folder), "")
        around = [each for each in projects if here.startswith(each["root"] + "/")]
        below = [each for each in projects if each["root"].startswith(here)]
        chosen = sorted(around, key=lambda each: -len(each["root"])) or below or projects
        return cls(chosen[0]["folder"]) if chosen else None

    def emit(self, event: str, **fields: object) -> None:
        pid = getpid()
        if pid not in self._descriptors:
            self._descriptors[pid] = private.os.open(f"{self._folder}/{pid}.jsonl", _WRITING)
        write(self._descriptors[pid], (dumps({"event": event, **fields}) + "\n").encode())

    def start_recording(self) -> None:
        if not self.recorder.is_on:
            lines.start(f"{_SCRATCH}/lines")
            self.recorder.unseen_files = self.imported_files()
            self.recorder.start()

    def imported_files(self) -> set[str]:
        return {path for path in map(self.recorder.own_path, loaded_modules().values()) if path}

    def shared_reach(self, cause: str) -> Reach:
        self._shared.append(Reach(cause))
        return self._shared[-1]

    def real_path(self, path: object) -> str:
        if path not in self._files:
            self._files[path] = private.realpath(str(path))
        return self._files[path]

    def describe(self, file: object, name: str, code: Any) -> dict[str, Any]:
        """A collected test. `code` is that of its function, if it has one."""
        path, root = self.real_path(file), self.orders["root"] + "/"
        relative = path[len(root) :] if path.startswith(root) else path
        own = code and self.recorder.own_path(code.co_filename)
        return {
            "id": f"{relative}::{name}" if name else relative,
            "name": name or relative,
            "path": path,
            "code": [own, code.co_firstlineno] if own else None,
        }

    def decide(
        self, tests: list[dict[str, Any]], filters: str = "", idle: Sequence[str] = ()
    ) -> None:
        """Give each test that has none its fate, and report the collection."""
        orders = self.orders
        spared, wanted = set(orders["spared"]), set(orders["only"])
        modules = {
            self.recorder.own_path(code[0]) for reach in self._shared for code in reach.calls
        }
        modules -= {test["path"] for test in tests}
        new = (
            sorted(map(str, modules.difference(orders["imported"]))) if spared and not idle else []
        )
        for test in tests:
            is_in_files = orders["files"] is None or test["path"] in orders["files"]
            if not is_in_files or (wanted and not _is_wanted(test["id"], wanted)):
                test["fate"] = "unwanted"
            test.setdefault("fate", "spared" if test["id"] in spared and not new else "chosen")
        self.emit("collected", tests=tests, filters=filters, new_modules=new, idle=idle)

    def begin_test(self, test: dict[str, Any]) -> None:
        self.emit("began", id=test["id"])
        self._processes = process_count()
        self._between = self.recorder.begin_test(self._reaches.setdefault(test["id"], Reach()))

    def end_test(self, test: dict[str, Any], code: Any, result: dict[str, Any]) -> None:
        reach = self.recorder.switch(self._between)
        reach.is_blind |= self._processes != process_count()
        if code and not test["code"] and "-packages/" not in code.co_filename:
            # Its compiled file names the place that the project was moved from.
            reach.is_blind = True
        if result["outcome"] == "passed" and test["code"] and not reach.is_blind:
            started = (code.co_filename, code.co_firstlineno, code.co_name) in reach.calls
            result["outcome"] = "passed" if started or code.co_name == "<lambda>" else "unstarted"
        if result["outcome"]:
            self.emit("result", id=test["id"], **result)

    def emit_reach(self) -> None:
        """Of the tests that ran since the last call."""
        recorder, tests = self.recorder, self._reaches
        self._reaches = {}
        reaches = (*tests.values(), *self._shared)
        callers = {code: above for code, above in recorder.first_callers.items() if above}
        codes = {code for reach in reaches for code in reach.calls}.union(recorder.shared)
        callers = {code: above for code, above in callers.items() if code in codes}
        numbers = {code: number for number, code in enumerate(codes.union(*callers.values()))}
        modules = loaded_modules()
        self.emit(
            "reach",
            codes=[[recorder.own_path(file), line, name] for file, line, name in numbers],
            tests={
                test: [[numbers[code] for code in each.calls], sorted(each.opened), each.is_blind]
                for test, each in tests.items()
            },
            shared=[[numbers[code], cause] for code, cause in recorder.shared.items()],
            opened=sorted({path for reach in self._shared for path in reach.opened}),
            callers=[
                [numbers[code], [numbers[each] for each in above]]
                for code, above in callers.items()
            ],
            written=sorted(recorder.written),
            listed=sorted(recorder.listed),
            sources_read=sorted(recorder.sources_read),
            blind=next((reach.cause for reach in self._shared if reach.is_blind), None),
            unseen=sorted(recorder.unseen_files),
            installed={
                name: file
                for name, file in modules.items()
                if name.partition(".")[0] in self.orders["packages"]
            },
            extensions=[f for f in modules.values() if f.endswith(".so") and recorder.own_path(f)],
        )

    def emit_end(self) -> None:
        self.emit("finished", packages=[p for p in sys.path if p.endswith("-packages")])


def leave_environment() -> None:
    """The tests, and the programs that they start, see the variables as the project set them."""
    environ = os.environ
    environ.pop("WORKBENCH_WATCH", None)
    for name, ours in (("PYTHONPATH", HOOKS_FOLDER), ("PATH", f"{_SCRATCH}/bin")):
        if ours in environ.get(name, ""):
            environ[name] = os.pathsep.join(p for p in environ[name].split(os.pathsep) if p != ours)
    added = environ.pop("WORKBENCH_PYTEST_ADDOPTS", "")
    if added and "PYTEST_ADDOPTS" in environ:
        environ["PYTEST_ADDOPTS"] = environ["PYTEST_ADDOPTS"].replace(added, "").strip()
    for name in ("PYTHONPATH", "PYTEST_ADDOPTS"):
        if environ.get(name) == "":
            del environ[name]


def code_of(function: Any) -> Any:
    try:
        function = inspect.unwrap(function)
        function = getattr(getattr(function, "hypothesis", None), "inner_test", function)
        return inspect.unwrap(function).__code__
    except (AttributeError, ValueError):
        return None


def process_count() -> str:
    """multiprocessing can start a child without an audit event."""
    return repr(getattr(sys.modules.get("multiprocessing.process"), "_process_counter", "count(1)"))


def _is_wanted(test: str, wanted: set[str]) -> bool:
    """By its id, or that of its function, its class or its file."""
    parts = test.partition("[")[0].split("::")
    return test in wanted or any("::".join(parts[:n]) in wanted for n in range(1, len(parts) + 1))
