"""The pytest plugin. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import gc
import os
import shlex
import sys
from collections.abc import Iterator
from typing import Any

import pytest

from .reach import Reach
from .reporting import (
    BETWEEN_TESTS,
    HOOKS_FOLDER,
    MAX_TEXT_CHARACTERS,
    Reporter,
    code_of,
    leave_environment,
    process_count,
)

_REPORTER = pytest.StashKey[Reporter]()


def _restore_pythonpath(config: Any) -> None:
    """Where `-o pythonpath` led pytest here, it has replaced the project's own setting."""
    if HOOKS_FOLDER not in sys.path:
        return
    from _pytest.config.findpaths import load_config_dict_from_file

    sys.path.remove(HOOKS_FOLDER)
    settings = config.inipath and load_config_dict_from_file(config.inipath)
    own: Any = (settings or {}).get("pythonpath", [])
    own = getattr(own, "value", own)
    paths = [config.inipath.parent / p for p in (shlex.split(own) if isinstance(own, str) else own)]
    config._inicache["pythonpath"] = paths
    sys.path[:0] = map(str, paths)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Iterator[None]:
    _restore_pythonpath(early_config)
    only_asks = not {"--version", "-V", "--help", "-h"}.isdisjoint(args)
    if Reporter.active is None and not only_asks:
        reporter = Reporter.active = Reporter.for_folder(str(early_config.rootpath))
        if reporter:
            early_config.stash[_REPORTER] = reporter
            early_config.add_cleanup(lambda: setattr(Reporter, "active", None))
            reporter.emit("loaded")
            if reporter.orders["narrowed"] and not reporter.imported_files():
                gc.freeze()  # pytest's collections of garbage would search its own code each time.
            reporter.emit("began", id="conftest.py")
            reporter.start_recording()
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: Any) -> None:
    if reporter := config.stash.get(_REPORTER, None):
        # These choose tests by an earlier run's outcome, and would leave out what a change broke.
        config.option.lf = config.option.stepwise = False
        if reporter.orders["filter"]:
            keywords = filter(None, (config.option.keyword, reporter.orders["filter"]))
            config.option.keyword = " and ".join(f"({each})" for each in keywords)


def pytest_configure(config: Any) -> None:
    if reporter := config.stash.get(_REPORTER, None):
        config.pluginmanager.register(Watcher(config, reporter), "workbench-reporter")


class Watcher:
    def __init__(self, config: Any, reporter: Reporter) -> None:
        self._config, self._reporter, self._emit = config, reporter, reporter.emit
        self._orders, self._recorder = reporter.orders, reporter.recorder
        self._recorder.runner_globals = vars(sys.modules["_pytest.runner"])
        self._tests: dict[Any, dict[str, Any]] = {}
        self._current: dict[str, Any] | None = None
        self._failed_assertion: str | None = None
        self._raised: str | None = None
        # A test that the command names must be found.
        is_named = any("::" in each for each in config.args)
        self._idle = set() if is_named else set(self._orders["idle"])
        self._left_idle: list[str] = []

    def pytest_sessionstart(self) -> None:
        patterns = {key: self._config.getini(f"python_{key}") for key in ("files", "functions")}
        is_plain = self._config.getoption("assertmode") == "plain"
        doctests = self._config.getoption("doctestglob", None) or []
        asserts, is_worker = __debug__ or not is_plain, hasattr(self._config, "workerinput")
        self._emit("session", **patterns, asserts=asserts, doctests=doctests, is_worker=is_worker)
        if not self._is_distributed():
            leave_environment()

    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        files = self._orders["files"]
        if files is None or not os.path.isfile(collection_path):
            return None
        return self._reporter.real_path(collection_path) not in files or None

    def pytest_collectstart(self, collector: Any) -> None:
        if isinstance(collector, pytest.Module):
            self._emit("began", id=collector.nodeid)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str) -> list[Any] | None:
        """Every file is imported, but making tests that will not run takes far longer."""
        if self._idle and isinstance(collector, pytest.Module):
            group = f"{self._reporter.real_path(collector.path)}::{name}"
            if group in self._idle:
                self._left_idle.append(group)
                return []
        return None

    def pytest_itemcollected(self, item: Any) -> None:
        name = item.nodeid.partition("::")[2]
        self._tests[item] = self._reporter.describe(item.path, name, _code_of(item))

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed and not self._is_distributed():
            path = self._reporter.real_path(
                self._config.rootpath / report.nodeid.partition("::")[0]
            )
            self._emit("uncollected", path=path, failed=report.failed, **_explanation(report))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Iterator[None]:
        yield
        for item in items:
            if item not in self._tests:
                self.pytest_itemcollected(item)
        for item in self._tests.keys() - set(items):
            self._tests[item]["fate"] = "deselected"
        options = self._config.option
        filters = {"-k": options.keyword, "-m": options.markexpr, "--deselect": options.deselect}
        shown = " ".join(f"{flag} {value!r}" for flag, value in filters.items() if value)
        self._reporter.decide(list(self._tests.values()), shown, self._left_idle)
        items[:] = [item for item in items if self._tests[item]["fate"] == "chosen"]

    def pytest_collection_finish(self) -> None:
        self._recorder.find_caches()
        self._recorder.switch(self._reporter.shared_reach(BETWEEN_TESTS))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self) -> Iterator[None]:
        coverage = self._config.pluginmanager.get_plugin("_cov")
        if coverage and self._orders["narrowed"]:
            # Part of a suite cannot reach the threshold of the whole.
            coverage.options.cov_fail_under = 0
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        if item not in self._tests:
            self.pytest_itemcollected(item)
        test = self._tests[item]
        result = self._current = {"outcome": None}
        self._reporter.begin_test(test)
        yield
        self._current = None
        self._reporter.end_test(test, _code_of(item), result)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        if fixturedef.scope == "function":
            yield
            return
        cause = f"runs in the {fixturedef.scope}-scoped fixture {fixturedef.argname}"
        reach, processes = self._reporter.shared_reach(cause), process_count()
        # Its teardown runs within whichever test comes last. Finalizers run in reverse.
        interrupted: list[Reach] = []
        fixturedef.addfinalizer(lambda: interrupted and self._recorder.switch(interrupted.pop()))
        outer = self._recorder.switch(reach)
        yield
        self._recorder.switch(outer)
        fixturedef.addfinalizer(lambda: interrupted.append(self._recorder.switch(reach)))
        reach.is_blind |= processes != process_count()
        if reach.calls:
            fixturedef.addfinalizer(self._recorder.share_survivors)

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
        return any(file and self._recorder.own_path(file) for file in files)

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
            report.workbench_places = [[p, n] for p, n in entries if self._recorder.own_path(p)][
                -1:
            ]

    def pytest_runtest_logreport(self, report: Any) -> None:
        result = self._current
        if result is None:
            if report.when == "???":
                self._emit("crashed", name=report.nodeid.partition("::")[2], **_explanation(report))
        elif result["outcome"] != "failed":
            if report.failed or hasattr(report, "workbench_hidden"):
                result.update(_explanation(report), outcome="failed")
            elif report.skipped:
                kind = "xfailed" if hasattr(report, "wasxfail") else "skipped"
                result.update(_explanation(report), outcome=kind)
            elif report.passed and report.when == "call":
                result["outcome"] = "passed"
        elif report.failed and hasattr(report, "context"):  # A further subtest.
            result["message"] += f"\n{_explanation(report)['message']}"

    def pytest_warning_recorded(self, warning_message: Any, nodeid: str) -> None:
        category = warning_message.category.__name__
        if category.startswith("Pytest") and not self._is_distributed():
            text = str(warning_message.message)[-MAX_TEXT_CHARACTERS:]
            test = next((t for i, t in self._tests.items() if i.nodeid == nodeid), {})
            self._emit("warning", category=category, text=text, id=test.get("id", ""))

    def _is_distributed(self) -> bool:
        """This process only hands tests to xdist's workers, which report for themselves."""
        return bool(self._config.pluginmanager.has_plugin("dsession"))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: Any) -> Iterator[None]:
        yield
        if self._orders["narrowed"] and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK  # The steps after this one must still run.
        self._recorder.stop()
        if not self._is_distributed():
            self._reporter.emit_reach()
        if not hasattr(self._config, "workerinput"):
            self._reporter.emit_end()


def _code_of(item: Any) -> Any:
    return code_of(getattr(item, "function", None))


def _explanation(report: Any) -> dict[str, object]:
    details = report.longrepr
    crash = getattr(details, "reprcrash", None)
    if report.skipped and not hasattr(report, "workbench_hidden"):
        reason = details[2] if isinstance(details, tuple) else getattr(report, "wasxfail", "")
        return {"message": str(reason)[:MAX_TEXT_CHARACTERS]}
    traceback = report.longreprtext
    errors = [line[1:].strip() for line in traceback.split("\n") if line.startswith("E ")]
    message = crash.message if crash else "\n".join(errors) or traceback[-MAX_TEXT_CHARACTERS:]
    printed = "".join(f"\n--- {title}\n{text[-1000:]}" for title, text in report.sections)
    return {
        "message": getattr(report, "workbench_hidden", message)[:MAX_TEXT_CHARACTERS],
        "output": (traceback + printed)[-MAX_TEXT_CHARACTERS:],
        "places": getattr(report, "workbench_places", []),
    }
