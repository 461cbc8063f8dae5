"""Records which of the project's functions run, and for which test. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import functools
import gc
import inspect
import linecache
import os
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Tuple  # noqa: UP035

from . import lines
from .paths import asker, private

Code = Tuple[str, int, str]  # noqa: UP006
"""A code object's file, first line and name."""

MAX_WATCHED_CALLS = 100
CALLS_BETWEEN_SOUNDINGS = 32
_FOREIGN, _PLAIN = "foreign", ""
_SUSPENDS = 0x2A0
"""The flags of generators and coroutines."""
_HAS_LOCALS = 0x2
_STARTS_PROCESS = (
    "subprocess.Popen",
    "os.fork",
    "os.exec",
    "os.posix_spawn",
    "os.system",
    "os.spawn",
)
_AUDITED = frozenset({"open", "os.listdir", "os.scandir", *_STARTS_PROCESS})
_SOURCE_CACHE = linecache.cache
_SYSTEM_PROBES = ("ctypes.util", "platform", "uuid")


class Reach:
    """What one test, or the code between tests, has run and read."""

    def __init__(self, cause: str | None = None) -> None:
        self.cause = cause
        """Why every test may depend on this. None for a test's own."""
        self.calls: dict[Code, int] = {}
        self.opened: set[str] = set()
        self.is_blind = False
        """It may have run code that was not seen, as in a child process."""


class ReachRecorder:
    def __init__(self, top: str, keepers: dict[str, dict[str, str]]) -> None:
        """`keepers` gives, by file and line, where a function may store results for later."""
        self.shared: dict[Code, str] = {}
        """What ran on behalf of more than one test, and why."""
        self.first_callers: dict[Code, list[Code]] = {}
        """Those above a function's first call that the same test was the first to run."""
        self.written: set[str] = set()
        self.listed: set[str] = set()
        self.sources_read: set[str] = set()
        """Python files that were read as text, on behalf of more than one test."""
        self.unseen_files: set[str] = set()
        """Those that were imported before the recording began."""
        self.reach = Reach("runs on import")
        self.runner_globals: dict[str, Any] | None = None
        """Those of the module that calls each test."""
        self._top, self._keepers = os.path.join(top, ""), keepers
        prefixes = (os.path.join(os.path.realpath(p), "") for p in (sys.prefix, sys.base_prefix))
        self._environments = tuple(p for p in prefixes if not self._top.startswith(p))
        self._environments += (os.path.dirname(os.path.dirname(os.path.realpath(__file__))),)
        self._paths: dict[str, str | None] = {}
        self._kinds: dict[Code, str] = {}
        self._foreign_files: set[object] = set()
        self._is_keeping = self._may_resume = self._is_muted = False
        self._kept: set[Code] = set()
        self._new_in_test: set[Code] = set()
        self._instances: list[tuple[weakref.ref[Any], Code]] = []
        self._monitoring: Any = getattr(sys, "monitoring", None)
        self._tool: int | None = None
        self._tracer = self._on_trace
        self._profiler = self._on_profile
        self.is_on = False

    def own_path(self, name: str) -> str | None:
        """The real path of a file that lies in the work tree and was not installed there."""
        if name not in self._paths:
            self._paths[name] = None
            path = private.realpath(name)
            is_installed = "-packages/" in path or path.startswith(self._environments)
            if path.startswith(self._top) and not (is_installed or name.startswith("<")):
                self._paths[name] = path
        return self._paths[name]

    def start(self) -> None:
        self.is_on = True
        if self._monitoring:
            free = (n for n in (4, 3, 2) if self._monitoring.get_tool(n) is None)
            self._tool = next(free, None)
        if self._tool is not None:
            events = self._monitoring.events
            self._monitoring.use_tool_id(self._tool, "workbench")
            for event in (events.PY_START, events.PY_RESUME):
                self._monitoring.register_callback(self._tool, event, self._on_start)
            self._monitoring.set_events(self._tool, events.PY_START | events.PY_RESUME)
        self._install_tracer()

        def on_audit(event: str, arguments: Any) -> None:
            # Called for every `id()` too, and a bound method takes over twice as long to call.
            if event in _AUDITED:
                self._on_audit(event, arguments, sys._getframe().f_back)

        sys.addaudithook(on_audit)

    def stop(self) -> None:
        if not self.is_on:
            return
        self.switch(Reach())
        self.is_on = False
        if self._tool is not None:
            self._monitoring.set_events(self._tool, 0)
            self._monitoring.free_tool_id(self._tool)
            self._tool = None
        self._remove_tracer()
        self.share_survivors()

    def _remove_tracer(self) -> None:
        if sys.gettrace() is self._tracer:
            sys.settrace(None)
            threading.settrace(None)  # type: ignore[arg-type,unused-ignore]
        if sys.getprofile() is self._profiler:
            sys.setprofile(None)
            threading.setprofile(None)

    def _leave_deep_stack(self) -> None:
        """The tracer would meet the recursion limit first, and show in the test's error."""
        if threading.current_thread() is threading.main_thread():
            with suppress(ValueError):
                sys._getframe(sys.getrecursionlimit() // 2)
                self._remove_tracer()
                if lines.recorder:
                    lines.recorder.give_up()

    def switch(self, reach: Reach) -> Reach:
        """Credit what runs from now on to `reach`, and give the one that ends."""
        ended, self.reach = self.reach, reach
        ended.is_blind |= not self._is_watching()
        for code in list(ended.calls) if ended.cause else ():
            self.shared.setdefault(code, ended.cause or "")
        self._is_keeping = self._may_resume = False
        self._kept.clear()
        self._forget_sources()
        self._unmute()
        self._install_tracer()
        return ended

    def begin_test(self, reach: Reach) -> Reach:
        self._new_in_test.clear()
        return self.switch(reach)

    def find_caches(self) -> None:
        """`lru_cache` may be applied by a call, far from the function's source."""
        wrapper = type(functools.lru_cache(len))
        for cached in [each for each in gc.get_objects() if type(each) is wrapper]:
            code = getattr(inspect.unwrap(cached), "__code__", None)
            if code and self.own_path(code.co_filename):
                self._kinds[code.co_filename, code.co_firstlineno, code.co_name] = "module"

    def share_survivors(self) -> None:
        """What an object stored counts for every test, if the object outlives its own."""
        pending, self._instances = self._instances, []
        if any(instance() is not None for instance, _ in pending):
            gc.collect()
        for instance, code in pending:
            if instance() is not None:
                self.shared.setdefault(code, "fills an object that outlives a test")

    def _forget_sources(self) -> None:
        """Empty `linecache` of the project's files, so that each reader is seen to open them."""
        for name, entry in list(_SOURCE_CACHE.items()):
            is_from_disk = isinstance(entry, tuple) and len(entry) > 1 and entry[1] is not None
            if is_from_disk and isinstance(name, str) and self.own_path(name):
                _SOURCE_CACHE.pop(name, None)

    def _is_watching(self) -> bool:
        hooks = sys.gettrace(), sys.getprofile()
        return self._tool is not None or self._tracer in hooks or self._profiler in hooks

    def _install_tracer(self) -> None:
        """Before Python 3.12. The trace function is faster, but coverage needs it for itself."""
        if self._is_watching() or not self.is_on:
            return
        is_free = sys.gettrace() in (None, lines.recorder and lines.recorder.trace)
        if is_free and "coverage" not in sys.modules:
            threading.settrace(self._tracer)
            sys.settrace(self._tracer)
        elif sys.getprofile() is None:
            threading.setprofile(self._profiler)
            sys.setprofile(self._profiler)

    def _on_trace(self, frame: Any, event: str, argument: object) -> Any:
        # Reading `f_code` raises an audit event, which is slow.
        if frame.f_globals.get("__file__") in self._foreign_files:
            return None
        self._note(frame.f_code, frame)
        return lines.recorder and lines.recorder.trace(frame, event, argument)

    def _on_profile(self, frame: Any, event: str, argument: object) -> None:
        if event == "call" and frame.f_globals.get("__file__") not in self._foreign_files:
            self._note(frame.f_code, frame)

    def _on_start(self, code: Any, offset: int) -> object:
        return self._monitoring.DISABLE if self._note(code, None) else None

    def _note(self, running: Any, frame: Any) -> bool:
        """Says whether further calls of this code can go unseen for now."""
        code = running.co_filename, running.co_firstlineno, running.co_name
        kind = self._kinds.get(code)
        if kind is None:
            kind = self._kinds[code] = self._kind_of(running)
            # A frozen module's code does not bear its file's name.
            module_file = frame and frame.f_globals.get("__file__")
            if kind is _FOREIGN and isinstance(module_file, str) and not self.own_path(module_file):
                self._foreign_files.add(module_file)
        if kind is _FOREIGN:
            return True
        reach = self.reach
        calls = reach.calls[code] = reach.calls.get(code, 0) + 1
        if frame and calls % CALLS_BETWEEN_SOUNDINGS == 0:
            self._leave_deep_stack()
        if reach.cause is None:
            if code not in self.first_callers:
                self._note_first_call(code, frame or sys._getframe(2))
            if kind:
                self._is_keeping = True
                self._may_resume |= bool(running.co_flags & _SUSPENDS)
                if calls == 1:
                    self._unmute()
            if self._is_keeping and code not in self._kept and code not in self.shared:
                self._find_keeper(code, frame or sys._getframe(2))
        can_mute = calls > MAX_WATCHED_CALLS and (not kind or reach.cause is not None)
        self._is_muted |= can_mute
        return can_mute

    def _note_first_call(self, code: Code, frame: Any) -> None:
        """However a cache is written, the first call of the function that holds it fills it."""
        above = (caller for caller, _ in self._own_frames(frame))
        self.first_callers[code] = [caller for caller in above if caller in self._new_in_test]
        self._new_in_test.add(code)

    def _kind_of(self, code: Any) -> str:
        path = self.own_path(code.co_filename)
        if path is None:
            self._foreign_files.add(code.co_filename)
            return _FOREIGN
        if code.co_name == "<module>":
            return "import"
        if code.co_name.startswith("<") or not code.co_flags & _HAS_LOCALS:
            # A lambda, a comprehension or a class body is part of the code around it.
            return _FOREIGN
        return self._keepers.get(path, {}).get(str(code.co_firstlineno), _PLAIN)

    def _unmute(self) -> None:
        if self._is_muted and self._tool is not None:
            self._monitoring.restart_events()
        self._is_muted = False

    def _find_keeper(self, code: Code, frame: Any) -> None:
        """Later tests may use, without a call, what is computed below a function that stores it."""
        for caller, above in self._own_frames(frame):
            kind = self._kinds.get(caller)
            if kind == "import":
                self.shared[code] = "runs on import"
                return
            if kind == "module" or (kind == "instance" and not self._watch(above, code)):
                self.shared[code] = f"may have its result cached by {caller[2]}"
                return
        self._is_keeping = self._may_resume or code in self._kept

    def _own_frames(self, frame: Any) -> Iterator[tuple[Code, Any]]:
        """From the innermost, as far as the runner's call of the test."""
        while frame and frame.f_globals is not self.runner_globals:
            if frame.f_globals.get("__file__") not in self._foreign_files:
                code = frame.f_code
                yield (code.co_filename, code.co_firstlineno, code.co_name), frame
            frame = frame.f_back

    def _watch(self, frame: Any, code: Code) -> bool:
        try:
            self._instances.append((weakref.ref(frame.f_locals.get("self")), code))
        except TypeError:
            return False
        self._kept.add(code)
        return True

    def _on_audit(self, event: str, arguments: Any, frame: Any) -> None:
        if not self.is_on:
            return
        if event in _STARTS_PROCESS:
            self.reach.is_blind |= not _is_system_probe(frame)
        elif isinstance(arguments[0], (str, bytes, os.PathLike)):
            try:
                name = private.os.fsdecode(arguments[0])
                path = None if ".pyc" in name else self.own_path(private.abspath(name))
            except (OSError, ValueError, TypeError):
                return
            if path and event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
                self.written.add(path)
            elif path:
                self._note_reading(path, event == "open", frame)

    def _note_reading(self, path: str, is_file: bool, frame: Any) -> None:
        """Imports, tracebacks and pytest's own search also read sources and list folders."""
        file = asker(frame)
        # A warning is only shown with its line, so its source is no input.
        if is_file and not file.endswith(("/warnings.py", "/_py_warnings.py")):
            self.reach.opened.add(path)
        if self.own_path(file) and not is_file:
            self.listed.add(path)
        elif self.own_path(file) and path.endswith(".py"):
            kinds = {self._kinds.get(caller) for caller, _ in self._own_frames(frame)}
            if self.reach.cause or not kinds.isdisjoint(("import", "module", "instance")):
                self.sources_read.add(path)


def _is_system_probe(frame: Any) -> bool:
    """The standard library starts programs such as ldconfig, which run none of the project."""
    while frame and frame.f_globals.get("__name__") not in _SYSTEM_PROBES:
        frame = frame.f_back
    return frame is not None
