"""Running the installed product and its baselines under a clock."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

WITHOUT_WATCHER = """
import types
from workbench.__main__ import main
from workbench.index.freshness import watcher
watcher.sys = types.SimpleNamespace(platform="darwin")
main()
"""
"""The product as a Mac runs it, where each query sweeps the tree."""


class Bench:
    def __init__(self, scripts, root, state):
        self.root = root
        self.python, self.workbench, self.ast_grep = (
            scripts / name for name in ("python", "workbench", "ast-grep")
        )
        self.peak_megabytes = 0
        self._state = state
        self._environment = {**os.environ, "WORKBENCH_HOME": str(state)}

    def forget_index(self):
        shutil.rmtree(self._state, ignore_errors=True)

    def time(self, *argv, stdin=b""):
        """Seconds until a program has ended and its output has been read."""
        started = time.perf_counter()
        process = self._start(argv)
        process.stdin.write(stdin)
        self._finish(process)
        return time.perf_counter() - started

    def output(self, *argv):
        return self._finish(self._start(argv))

    @contextmanager
    def agent(self, *, watching=True):
        """Gives a function that makes one request and returns its seconds and its response."""
        program = [self.workbench] if watching else [self.python, "-I", "-c", WITHOUT_WATCHER]
        process = self._start([*program, "agent"])

        def ask(tool, text=False, **args):
            request = {"id": 1, "tool": tool, "args": args, "format": "text" if text else "json"}
            started = time.perf_counter()
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            while (line := process.stdout.readline()).startswith(b'{"id":1,"event"'):
                pass
            seconds = time.perf_counter() - started
            response = json.loads(line)
            assert response["ok"], response["summary"]
            return seconds, response

        ask.cpu_seconds = lambda: _cpu_seconds(process.pid)
        yield ask
        self._finish(process)

    def _start(self, argv):
        if sys.platform == "linux":
            # Else the child would inherit this process's peak memory as its own.
            Path("/proc/self/clear_refs").write_text("5")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(argv, cwd=self.root, env=self._environment, **pipes)

    def _finish(self, process):
        process.stdin.close()
        with process.stdout:
            output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, process.args
        if process.args[0] == self.workbench:
            # The largest of the process and its workers.
            megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
            self.peak_megabytes = max(self.peak_megabytes, megabytes)
        return output


def side_by_side(ours, baseline, cases):
    """Two medians. The runs alternate, so that a busy moment hits both."""
    pairs = [(ours(case), baseline(case)) for case in cases]
    return tuple(map(median, zip(*pairs, strict=True)))


def _cpu_seconds(pid):
    """Linux only."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
