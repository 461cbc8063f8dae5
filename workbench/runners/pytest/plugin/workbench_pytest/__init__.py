"""The pytest plugin that reports to workbench, as JSON lines. PYTEST_DONT_REWRITE

It runs in the project's interpreter, so it keeps to Python 3.8, pytest 7 and the standard library.
`runners/pytest/events.py` describes what it writes.
"""

from __future__ import annotations

import inspect
import json
import os
import sys
from collections.abc import Iterator
from json import dumps
from os import write
from typing import Any

import pytest

from .paths import private
from .reach import Reach, ReachRecorder

MAX_TEXT_CHARACTERS = 4000

_FOLDER = os.environ["WORKBENCH_PYTEST_FOLDER"]
with open(os.path.join(_FOLDER, "orders.json"), encoding="utf-8") as _file:
    _ORDERS = json.load(_file)
_EVENTS = os.open(
    os.path.join(_FOLDER, f"{os.getpid()}.jsonl"), os.O_WRONLY | os.O_CREAT | os.O_APPEND
)
_BETWEEN_TESTS = "runs outside any test"

_recorder = ReachRecorder(_ORDERS["top"], _ORDERS["keepers"])


def _emit(event: str, **fields: object) -> None:
    write(_EVENTS, (dumps({"event": event, **fields}) + "\n").encode())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests() -> Iterator[None]:
    _emit("loaded")
    _start_recording()
    yield


def _start_recording() -> None:
    if not _recorder.is_on:
        _recorder.unseen_files = {
            path for path in map(_recorder.own_path, _modules().values()) if path
        }
        _recorder.start()


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: Any) -> None:
    # These choose tests by an earlier run's outcome, and would leave out those that a change broke.
    config.option.lf = config.option.stepwise = False


def pytest_configure(config: Any) -> None:
    _start_recording()
    config.pluginmanager.register(Reporter(config), "workbench-reporter")


def _modules() -> dict[str, str]:
    """`getattr` would wake a module that loads lazily."""
    files = (
        (name, inspect.getattr_static(m, "__file__", None)) for name, m in list(sys.modules.items())
    )
    return {name: file for name, file in files if isinstance(file, str)}


class Reporter:
    def __init__(self, config: Any) -> None:
        self._config = config
        self._tests: dict[Any, dict[str, Any]] = {}
        self._current: dict[str, Any] | None = None
        self._shared = [_recorder.reach]
        self._reaches: dict[str, Reach] = {}
        self._files: dict[object, str] = {}
        self._failed_assertion: str | None = None
        self._raised: str | None = None

    def _file(self, path: object) -> str:
        if path not in self._files:
            self._files[path] = private.realpath(str(path))
        return self._files[path]

    def _shared_reach(self, cause: str) -> Reach:
        self._shared.append(Reach(cause))
        return self._shared[-1]

    def pytest_sessionstart(self) -> None:
        patterns = {key: self._config.getini(f"python_{key}") for key in ("files", "functions")}
        is_plain = self._config.getoption("assertmode") == "plain"
        doctests = self._config.getoption("doctestglob", None) or []
        _emit("session", **patterns, asserts=__debug__ or not is_plain, doctests=doctests)

    def pytest_itemcollected(self, item: Any) -> None:
        path, name = self._file(item.path), item.nodeid.partition("::")[2]
        relative = path[len(_ORDERS["root"]) + 1 :] if path.startswith(_ORDERS["root"]) else path
        code = _code_of(item)
        own = code and _recorder.own_path(code.co_filename)
        self._tests[item] = {
            "id": f"{relative}::{name}" if name else relative,
            "name": name or item.name,
            "path": path,
            "code": [own, code.co_firstlineno] if own else None,
        }

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed and not self._is_distributed():
            path = self._file(self._config.rootpath / report.nodeid.partition("::")[0])
            _emit("uncollected", path=path, failed=report.failed, **_explanation(report))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Iterator[None]:
        yield
        for item in items:
            if item not in self._tests:
                self.pytest_itemcollected(item)
        chosen, spared, wanted = set(items), set(_ORDERS["spared"]), set(_ORDERS["only"])
        modules = {_recorder.own_path(code[0]) for reach in self._shared for code in reach.calls}
        modules -= {test["path"] for test in self._tests.values()}
        new = sorted(map(str, modules.difference(_ORDERS["imported"]))) if spared else []
        for item, test in self._tests.items():
            test["fate"] = "chosen" if item in chosen else "deselected"
            if item in chosen and test["id"] in spared and not new:
                test["fate"] = "spared"
            elif wanted and not _is_wanted(test["id"], wanted):
                test["fate"] = "unwanted"
        items[:] = [item for item in items if self._tests[item]["fate"] == "chosen"]
        options = self._config.option
        filters = {"-k": options.keyword, "-m": options.markexpr, "--deselect": options.deselect}
        shown = " ".join(f"{flag} {value!r}" for flag, value in filters.items() if value)
        _emit("collected", tests=list(self._tests.values()), filters=shown, new_modules=new)

    def pytest_collection_finish(self) -> None:
        _recorder.find_caches()
        _recorder.switch(self._shared_reach(_BETWEEN_TESTS))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self) -> Iterator[None]:
        coverage = self._config.pluginmanager.get_plugin("_cov")
        if coverage and _ORDERS["narrowed"]:
            # Part of a suite cannot reach the threshold of the whole.
            coverage.options.cov_fail_under = 0
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        if item not in self._tests:
            self.pytest_itemcollected(item)
        test = self._tests[item]
        _emit("began", id=test["id"])
        result = self._current = {"id": test["id"], "outcome": None}
        reach, processes = self._reaches.setdefault(test["id"], Reach()), _process_count()
        between = _recorder.begin_test(reach)
        yield
        _recorder.switch(between)
        self._current = None
        reach.is_blind |= processes != _process_count()
        code = _code_of(item)
        if code and not test["code"] and "-packages/" not in code.co_filename:
            # Its compiled file names the place that the project was moved from.
            reach.is_blind = True
        if result["outcome"] == "passed" and test["code"] and not reach.is_blind:
            started = (code.co_filename, code.co_firstlineno, code.co_name) in reach.calls
            result["outcome"] = "passed" if started or code.co_name == "<lambda>" else "unstarted"
        if result["outcome"]:
            _emit("result", **result)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        if fixturedef.scope == "function":
            yield
            return
        cause = f"runs in the {fixturedef.scope}-scoped fixture {fixturedef.argname}"
        reach, processes = self._shared_reach(cause), _process_count()
        # Its teardown runs within whichever test comes last. Finalizers run in reverse.
        interrupted: list[Reach] = []
        fixturedef.addfinalizer(lambda: interrupted and _recorder.switch(interrupted.pop()))
        outer = _recorder.switch(reach)
        yield
        _recorder.switch(outer)
        fixturedef.addfinalizer(lambda: interrupted.append(_recorder.switch(reach)))
        reach.is_blind |= processes != _process_count()
        if reach.calls:
            fixturedef.addfinalizer(_recorder.share_survivors)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_pyfunc_call(self) -> Iterator[None]:
        """The innermost wrapper sees a failure before another can swallow it."""
        outcome: Any = yield
        kind, error, _ = outcome.excinfo or (None, None, None)
        self._failed_assertion = f"AssertionError: {error}" if kind is AssertionError else None
        self._raised = f"{kind.__name__}: {error}" if kind else None

    def _has_own_wrapper(self, item: Any) -> bool:
        """An installed plugin may expect an exception on a test's behalf."""
        hooks = item.ihook.pytest_runtest_call, item.ihook.pytest_pyfunc_call
        files = (
            getattr(each.plugin, "__file__", None)
            for hook in hooks
            for each in hook.get_hookimpls()
        )
        return any(file and _recorder.own_path(file) for file in files)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Iterator[None]:
        outcome: Any = yield
        report, raised = outcome.get_result(), call.excinfo
        swallowed, self._failed_assertion = self._failed_assertion, None
        if self._raised and report.passed and self._has_own_wrapper(item):
            swallowed = self._raised
        self._raised = None
        hidden = raised.exconly() if raised and report.passed else swallowed
        if hidden and not (report.failed or hasattr(report, "wasxfail")):
            report.workbench_hidden = hidden
        if raised and (report.failed or report.passed):
            entries = ((str(entry.path), entry.lineno + 1) for entry in raised.traceback)
            report.workbench_places = [[p, n] for p, n in entries if _recorder.own_path(p)][-1:]

    def pytest_runtest_logreport(self, report: Any) -> None:
        result = self._current
        if result is None:
            if report.when == "???":
                _emit("crashed", name=report.nodeid.partition("::")[2], **_explanation(report))
        elif result["outcome"] != "failed":
            if report.failed or hasattr(report, "workbench_hidden"):
                result.update(_explanation(report), outcome="failed")
            elif report.skipped:
                kind = "xfailed" if hasattr(report, "wasxfail") else "skipped"
                result.update(_explanation(report), outcome=kind)
            elif report.passed and report.when == "call":
                result["outcome"] = "passed"

    def pytest_warning_recorded(self, warning_message: Any, nodeid: str) -> None:
        category = warning_message.category.__name__
        if category.startswith("Pytest") and not self._is_distributed():
            text = str(warning_message.message)[-MAX_TEXT_CHARACTERS:]
            test = next((t for i, t in self._tests.items() if i.nodeid == nodeid), {})
            _emit("warning", category=category, text=text, id=test.get("id", ""))

    def _is_distributed(self) -> bool:
        """This process only hands tests to xdist's workers, which report for themselves."""
        return bool(self._config.pluginmanager.has_plugin("dsession"))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: Any) -> Iterator[None]:
        yield
        _recorder.stop()
        if not self._is_distributed():
            self._emit_reach()
        if not hasattr(self._config, "workerinput"):
            _emit("finished", packages=[p for p in sys.path if p.endswith("-packages")])

    def _emit_reach(self) -> None:
        reaches = (*self._reaches.values(), *self._shared)
        codes = {code for reach in reaches for code in reach.calls}.union(_recorder.shared)
        numbers = {code: number for number, code in enumerate(codes)}
        _emit(
            "reach",
            codes=[[_recorder.own_path(file), line, name] for file, line, name in numbers],
            tests={
                test: [
                    [numbers[code] for code in reach.calls],
                    sorted(reach.opened),
                    reach.is_blind,
                ]
                for test, reach in self._reaches.items()
            },
            shared=[[numbers[code], cause] for code, cause in _recorder.shared.items()],
            opened=sorted({path for reach in self._shared for path in reach.opened}),
            callers=[
                [numbers[code], [numbers[each] for each in callers]]
                for code, callers in _recorder.first_callers.items()
                if callers
            ],
            written=sorted(_recorder.written),
            listed=sorted(_recorder.listed),
            sources_read=sorted(_recorder.sources_read),
            blind=next((reach.cause for reach in self._shared if reach.is_blind), None),
            unseen=sorted(_recorder.unseen_files),
            installed={
                n: f for n, f in _modules().items() if n.partition(".")[0] in _ORDERS["packages"]
            },
        )


def _is_wanted(test: str, wanted: set[str]) -> bool:
    """By its id, that of its function, or its file."""
    return not wanted.isdisjoint((test, test.partition("[")[0], test.partition("::")[0]))


def _code_of(item: Any) -> Any:
    try:
        function = inspect.unwrap(item.function)
        function = getattr(getattr(function, "hypothesis", None), "inner_test", function)
        return inspect.unwrap(function).__code__
    except (AttributeError, ValueError):
        return None


def _process_count() -> str:
    """multiprocessing can start a child without an audit event."""
    return repr(getattr(sys.modules.get("multiprocessing.process"), "_process_counter", "count(1)"))


def _explanation(report: Any) -> dict[str, object]:
    details = report.longrepr
    crash = getattr(details, "reprcrash", None)
    if report.skipped and not hasattr(report, "workbench_hidden"):
        reason = details[2] if isinstance(details, tuple) else getattr(report, "wasxfail", "")
        return {"message": str(reason)[:MAX_TEXT_CHARACTERS]}
    traceback = report.longreprtext
    errors = [line[1:].strip() for line in traceback.split("\n") if line.startswith("E ")]
    message = crash.message if crash else "\n".join(errors) or traceback[-MAX_TEXT_CHARACTERS:]
    printed = "".join(
        f"\n--- {title}\n{text[-MAX_TEXT_CHARACTERS // 4 :]}" for title, text in report.sections
    )
    return {
        "message": getattr(report, "workbench_hidden", message)[:MAX_TEXT_CHARACTERS],
        "output": (traceback[-MAX_TEXT_CHARACTERS:] + printed)[-MAX_TEXT_CHARACTERS:],
        "places": getattr(report, "workbench_places", []),
    }
