"""Notes which lines of the changed files run, as `proof/lines.py` tells. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from .paths import loaded_modules, private

MAX_SCRIPT_CHARACTERS = 16_384
_UNSEEN = 0
_APPEND = os.O_WRONLY | os.O_APPEND
_REACH = f"{__package__}.reach"
_HOOKS_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_PYTHON = re.compile(r"(?:^|[\s/])(?:python[\d.]*|pytest)(?=[\s'\"]|$)")
_IGNORES_PATH = re.compile(r"python[\d.]*(?: -\w+)* -[a-zA-Z]*[IES]|PYTHONPATH=|\benv -")
_SHELL = re.compile(r"(?:^\S*|#!.*)\b(?:(?:ba|z)?sh|make)(?:\s|$)")
_monitoring: Any = getattr(sys, "monitoring", None)

recorder: LineRecorder | None = None


def start(folder: str) -> None:
    """Watch this process, its threads and the Pythons that it starts, if any file is wanted."""
    global recorder
    if recorder is None and os.path.exists(f"{folder}/wanted.json"):
        recorder = LineRecorder(folder)
        recorder.start()


def start_in_child() -> None:
    """The child sees its variables as its parent set them."""
    folder = os.environ.pop("WORKBENCH_LINES")
    _, is_set, own = os.environ.pop("PYTHONPATH", "").partition(os.pathsep)
    if is_set:
        os.environ["PYTHONPATH"] = own
    start(folder)


class LineRecorder:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        with open(f"{folder}/wanted.json", encoding="utf-8") as file:
            self._wanted = {p: n for n, p in enumerate(json.load(file)) if p.endswith(".py")}
        self._positions: dict[str, int | None] = {}
        self._noted: set[tuple[int | None, object]] = set()
        self._tool = _monitoring and next((n for n in (3, 4) if not _monitoring.get_tool(n)), None)

    def start(self) -> None:
        for file in loaded_modules().values():
            self._note(self._position(file), _UNSEEN)
        for position in self._wanted.values():
            self._note(position, "")
        if self._tool:
            _monitoring.use_tool_id(self._tool, "workbench lines")
            _monitoring.register_callback(self._tool, _monitoring.events.PY_START, self._on_start)
            _monitoring.register_callback(self._tool, _monitoring.events.LINE, self._on_line)
            _monitoring.set_events(self._tool, _monitoring.events.PY_START)
        else:
            self._start_tracing()
        self._follow_children()

    def _position(self, name: str) -> int | None:
        if name not in self._positions:
            self._positions[name] = None
            with suppress(OSError, ValueError):
                self._positions[name] = self._wanted.get(private.realpath(name))
        return self._positions[name]

    def _note(self, position: int | None, line: object) -> None:
        """Written at once, since a child may be killed, and a test may close every descriptor."""
        if position is not None and (position, line) not in self._noted:
            self._noted.add((position, line))
            with suppress(OSError):
                file = private.os.open(f"{self._folder}/ran", _APPEND)
                private.os.write(file, f"{position} {line}\n".encode())
                private.os.close(file)

    def _on_start(self, code: Any, offset: int) -> object:
        if self._position(code.co_filename) is not None:
            _monitoring.set_local_events(self._tool, code, _monitoring.events.LINE)
        return _monitoring.DISABLE

    def _on_line(self, code: Any, line: int) -> object:
        self._note(self._position(code.co_filename), line)
        return _monitoring.DISABLE

    def _start_tracing(self) -> None:
        """Before Python 3.12 there is one trace function, which coverage or a debugger may take."""

        def on_audit(event: str, arguments: Any) -> None:
            caller = sys._getframe().f_back if event == "sys.settrace" else None
            if caller and caller.f_globals.get("__name__") not in ("threading", _REACH):
                self.give_up()

        if sys.gettrace():
            self.give_up()
            return
        threading.settrace(self.trace)
        sys.settrace(self.trace)
        sys.addaudithook(on_audit)

    def give_up(self) -> None:
        for position in self._wanted.values():
            self._note(position, _UNSEEN)

    def trace(self, frame: Any, event: str, argument: object) -> Any:
        position = None if self._tool else self._position(frame.f_code.co_filename)

        def on_line(frame: Any, event: str, argument: object) -> Any:
            if event == "line":
                self._note(position, frame.f_lineno)
            return on_line

        return None if position is None else on_line

    def _follow_children(self) -> None:
        """subprocess and multiprocessing both start their children through this one function."""
        owner: Any = sys.modules["_posixsubprocess"]
        fork_exec = owner.fork_exec

        def with_watcher(*arguments: Any) -> Any:
            variables = arguments[5]
            with suppress(Exception):  # Whatever a test has mocked, its child must start.
                variables = self._variables_for(_command(arguments[0], arguments[4]), variables)
            return fork_exec(*arguments[:5], variables, *arguments[6:])

        owner.fork_exec = with_watcher
        vars(subprocess).update(_fork_exec=with_watcher, _USE_POSIX_SPAWN=False)

    def _variables_for(self, command: str, given: list[bytes] | None) -> list[bytes] | None:
        """Only a Python gets ours, since only it takes them out again."""
        is_python = _PYTHON.search(command)
        is_followed = is_python and not _IGNORES_PATH.search(command)
        if not is_followed and (is_python or _SHELL.search(command)):
            loaded = {position for position, line in list(self._noted) if line}
            for path, position in self._wanted.items():
                if position not in loaded or private.basename(path)[:-3] in command:
                    self._note(position, _UNSEEN)
        if not is_followed:
            return given
        pairs = (each.partition(b"=")[::2] for each in given or ())
        variables = dict(os.environb if given is None else pairs)
        own = [variables[b"PYTHONPATH"]] if b"PYTHONPATH" in variables else []
        variables[b"PYTHONPATH"] = b":".join([os.fsencode(_HOOKS_FOLDER), *own])
        variables[b"WORKBENCH_LINES"] = os.fsencode(self._folder)
        return [b"=".join(pair) for pair in variables.items()]


def _command(argv: Any, folder: Any) -> str:
    """The words, and what their script says: all of a shell's, and the first line of any other."""
    words = list(map(private.os.fsdecode, argv))
    is_for_shell = private.basename(words[0]) in ("sh", "bash", "zsh") and len(words) > 1
    script = words[1] if is_for_shell else shutil.which(words[0]) or words[0]
    script, text = private.join(private.os.fsdecode(folder or "."), script), ""
    if private.isfile(script):
        with suppress(OSError), open(script, errors="replace") as file:
            text = file.read(MAX_SCRIPT_CHARACTERS)
    shebang = text.partition("\n")[0] if text.startswith("#!") else ""
    return " ".join([*words, text if is_for_shell or _SHELL.search(shebang) else shebang])
