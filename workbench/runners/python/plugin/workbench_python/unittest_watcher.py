"""Watches unittest, and with it Django and every other runner that is built on its suites.

Results are taken in the process that runs a test, so `--parallel` needs little of its own.
"""

from __future__ import annotations

import atexit
import functools
import os
import re
import sys
import traceback
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from .reach import Reach
from .reporting import BETWEEN_TESTS, MAX_TEXT_CHARACTERS, Reporter, code_of, leave_environment

_OUTCOMES = {
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "xfailed",
    **dict.fromkeys(("addError", "addFailure", "addUnexpectedSuccess", "addSubTest"), "failed"),
}
_watch: _Watch | None = None


def begin() -> _Watch | None:
    """None while pytest is at work, which reports for itself."""
    global _watch
    if _watch is None and Reporter.active is None:
        words = getattr(sys, "orig_argv", getattr(sys, "argv", []))
        script = next((word for word in words if word.endswith("manage.py")), "")
        reporter = Reporter.active = Reporter.for_folder(os.path.dirname(script) or ".")
        _watch = _Watch(reporter) if reporter else None
    return _watch


def install(unittest: Any) -> None:
    for owner, is_suite in ((unittest.TextTestRunner, False), (unittest.TestSuite, True)):
        owner.run = _watched(owner.run, is_suite)
    for name in ("discover", "loadTestsFromName"):
        setattr(unittest.TestLoader, name, _announced(getattr(unittest.TestLoader, name)))


def _announced(load: Any) -> Any:
    """Django makes its database before it runs a test. If that fails, it has still started."""

    @functools.wraps(load)
    def announced_load(*arguments: Any, **keywords: Any) -> Any:
        if "django.test.runner" in sys.modules and begin():
            assert Reporter.active
            Reporter.active.emit("loaded")
        return load(*arguments, **keywords)

    return announced_load


def _watched(run: Any, is_suite: bool) -> Any:
    @functools.wraps(run)
    def watched_run(self: Any, *arguments: Any, **keywords: Any) -> Any:
        watch, given = begin(), [*arguments, *keywords.values()]
        if watch is None or watch.current is not None or not given:
            return run(self, *arguments, **keywords)
        if is_suite:
            watch.listen_to(given[0])
        if watch.running_in == os.getpid():
            return run(self, *arguments, **keywords)
        return watch.around(
            self if is_suite else given[0], lambda: run(self, *arguments, **keywords)
        )

    return watched_run


class _Watch:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self.running_in: int | None = None
        """The process whose outermost suite is under way."""
        self.current: Any = None
        self._result: dict[str, Any] = {}
        self._tests: list[tuple[type, dict[str, Any]]] = []
        # Before Python 3.12, following calls would double the time of a run.
        self._records = sys.version_info >= (3, 12)
        if self._records:
            reporter.start_recording()
            atexit.register(reporter.recorder.stop)

    def around(self, suite: Any, run: Any) -> Any:
        """Run a process's outermost suite. In a worker, that is one share of the tests."""
        reporter, recorder = self._reporter, self._reporter.recorder
        process = sys.modules.get("multiprocessing.process")
        is_worker = bool(process and process.parent_process())
        cases = list(_cases(suite))
        self._tests = [(type(case), self._describe(case)) for case in cases]
        left_out = set() if is_worker else self._collect(cases)
        _drop(suite, left_out)
        del cases
        is_parallel = hasattr(suite, "subsuites")
        if not is_parallel:
            leave_environment()
        recorder.runner_globals = vars(sys.modules["unittest.case"])
        if self._records and not is_worker:
            recorder.find_caches()
        # The workers that a parallel suite starts report for themselves.
        between = Reach() if is_parallel else reporter.shared_reach(BETWEEN_TESTS)
        recorder.switch(between)
        self.running_in = os.getpid()
        try:
            result = run()
        finally:
            self.running_in = None
        recorder.switch(reporter.shared_reach(BETWEEN_TESTS))
        recorder.share_survivors()
        if not self._records:
            recorder.unseen_files = reporter.imported_files()
        reporter.emit_reach()
        if not is_worker:
            reporter.emit_end()
        if left_out and getattr(result, "testsRun", None) == 0:
            result.testsRun = 1  # Or else unittest would fail the run for being empty.
        return result

    def _collect(self, cases: list[Any]) -> set[int]:
        """Report the tests, and give the ids of the cases that are to be left out."""
        reporter, wanted = self._reporter, self._reporter.orders["filter"]
        reporter.emit("loaded")
        reporter.emit("session", files=["test*.py"], functions=["test"], asserts=True, doctests=[])
        pattern = wanted if "*" in (wanted or "*") else f"*{wanted}*"
        tests = {id(c): test for c, (_, test) in zip(cases, self._tests) if not _is_load(c)}  # noqa: B905
        for case in cases:
            if pattern and id(case) in tests and not fnmatchcase(case.id(), pattern):
                tests[id(case)]["fate"] = "unwanted"
        reporter.decide(list(tests.values()))
        return {key for key, test in tests.items() if test["fate"] != "chosen"}

    def _describe(self, case: Any) -> dict[str, Any]:
        kind, method = type(case), getattr(case, "_testMethodName", "")
        usual = f"{kind.__module__}.{kind.__qualname__}.{method}"
        doctest = getattr(case, "_dt_test", None)
        if doctest:
            return self._reporter.describe(doctest.filename or ".", doctest.name, None)
        name = f"{kind.__qualname__.replace('.', '::')}::{method}"
        if hasattr(case, "id") and case.id() != usual:
            name += f"[{case.id().replace(usual, '').strip('([ ])')}]"
        return self._reporter.describe(_file_of(kind.__module__), name, _code(case))

    def listen_to(self, result: Any) -> None:
        if "startTest" in getattr(result, "__dict__", {"startTest": None}):
            return
        for name in ("startTest", "stopTest", *_OUTCOMES):
            if hasattr(result, name):
                setattr(result, name, functools.partial(self._relay, name, getattr(result, name)))

    def _relay(self, name: str, method: Any, case: Any, *details: Any, **more: Any) -> Any:
        if name == "startTest" and not _is_load(case):
            self._finish()
            self.current, self._result = (case, self._describe(case)), {"outcome": None}
            self._reporter.begin_test(self.current[1])
        elif name == "stopTest":
            self._finish()
        elif name in _OUTCOMES and not (name == "addSubTest" and details[-1] is None):
            self._note(case, self._explained(name, [*details, *more.values()]))
        return method(case, *details, **more)

    def _finish(self) -> None:
        if self.current:
            (case, test), self.current = self.current, None
            self._reporter.end_test(test, _code(case), self._result)

    def _note(self, case: Any, result: dict[str, Any]) -> None:
        emit = self._reporter.emit
        if self.current:
            if self._result["outcome"] != "failed":
                self._result = result
            elif result["outcome"] == "failed":  # A further subtest makes it another failure.
                self._result["message"] += result["message"]
        elif _is_load(case):
            path = self._reporter.real_path(
                _file_of(case._testMethodName, result.get("output", ""))
            )
            emit("uncollected", path=path, failed=result.pop("outcome") == "failed", **result)
        elif not hasattr(case, "_testMethodName"):
            self._note_fixture(str(case), result)
        else:
            emit("result", id=self._describe(case)["id"], **result)

    def _note_fixture(self, description: str, result: dict[str, Any]) -> None:
        """A class's or a module's set-up has failed or skipped, as in `setUpClass (a.B)`."""
        step, _, owner = description.rstrip(")").partition(" (")
        inside = [
            (kind, test)
            for kind, test in self._tests
            if owner in (kind.__module__, f"{kind.__module__}.{kind.__qualname__}")
        ]
        if result["outcome"] != "failed":
            for _, test in inside:
                self._reporter.emit("result", id=test["id"], **result)
            return
        name = owner.rpartition(".")[2] if step.endswith("Class") else ""
        module = inside[0][0].__module__ if inside else owner
        test = {**self._reporter.describe(_file_of(module), name, None), "fate": "chosen"}
        self._reporter.emit("collected", tests=[test], filters="", new_modules=[])
        self._reporter.emit("result", id=test["id"], **result)

    def _explained(self, name: str, details: list[Any]) -> dict[str, Any]:
        outcome = _OUTCOMES[name]
        if name == "addUnexpectedSuccess":
            return {"outcome": outcome, "message": "It is expected to fail, and passed."}
        if outcome != "failed":
            return {"outcome": outcome, "message": str(details[0]) if name == "addSkip" else ""}
        kind, error, frames = details[-1]
        stack, own_path = traceback.extract_tb(frames), self._reporter.recorder.own_path
        own = [frame for frame in stack if own_path(frame.filename)]
        message = "".join(traceback.format_exception_only(kind, error))
        output = "".join(traceback.format_list(own)) + message
        if "Failed to import test module" in message:
            message = message.strip().rpartition("\n")[2]
        return {
            "outcome": outcome,
            "message": message[:MAX_TEXT_CHARACTERS],
            "output": output[-MAX_TEXT_CHARACTERS:],
            "places": [[frame.filename, frame.lineno] for frame in own[-1:]],
        }


def _cases(suite: Any) -> Iterator[Any]:
    if hasattr(suite, "_tests"):
        for each in getattr(suite, "subsuites", suite._tests):
            yield from _cases(each)
    elif suite is not None:
        yield suite


def _drop(suite: Any, left_out: set[int]) -> None:
    if left_out and hasattr(suite, "_tests"):
        members = getattr(suite, "subsuites", suite._tests)
        for each in members:
            _drop(each, left_out)
        members[:] = [each for each in members if id(each) not in left_out]


def _is_load(case: Any) -> bool:
    """unittest makes up a test for a module that failed or was skipped on import."""
    return type(case).__module__ == "unittest.loader"


def _code(case: Any) -> Any:
    return code_of(getattr(case, getattr(case, "_testMethodName", ""), None))


def _file_of(module: str, output: str = "") -> str:
    """`output` is the traceback of a module that failed to load."""
    ending = module.replace(".", "/")
    named = re.search(rf'File "([^"]*{re.escape(ending)}(?:/__init__)?\.py)"', output)
    files = (f"{folder or '.'}/{ending}{end}" for folder in sys.path for end in (".py", ""))
    loaded = getattr(sys.modules.get(module), "__file__", None)
    return loaded or (named[1] if named else next(filter(os.path.exists, files), f"{ending}.py"))
