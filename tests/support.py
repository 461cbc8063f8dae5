"""Helpers that drive the product as its users do."""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

WORKBENCH = [sys.executable, "-P", "-m", "workbench"]
# Root reads and writes whatever the permissions say, unless it gives up that right.
_OVERRIDES = "-dac_override,-dac_read_search"
UNPRIVILEGED = ["setpriv", "--bounding-set", _OVERRIDES] if os.geteuid() == 0 else []


class Project:
    def __init__(self, root):
        self.root = Path(root)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, "-c", "init.defaultBranch=main", *arguments]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True).stdout

    def commit(self):
        """Commit everything, making the repository first if there is none."""
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "state")

    def cli(self, *arguments, cwd=".", stdin="", env=None):
        return subprocess.run(
            [*WORKBENCH, *arguments],
            cwd=self.root / cwd,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            timeout=300,
        )


class Agent:
    """A running `workbench agent`."""

    def __init__(self, flags, cwd, env=None, launcher=()):
        self.process = subprocess.Popen(
            [*launcher, *WORKBENCH, "agent", *flags],
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, **(env or {})},
        )
        self.events = []
        self._ids = itertools.count(1)

    def send_line(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def send(self, tool, args=None, **fields):
        request = {"id": next(self._ids), "tool": tool, "args": args or {}, **fields}
        self.send_line(json.dumps(request).encode())
        return request["id"]

    def receive(self):
        while "event" in (message := json.loads(self.process.stdout.readline())):
            self.events.append(message)
        return message

    def ask(self, tool, args=None, **fields):
        request_id = self.send(tool, args, **fields)
        response = self.receive()
        assert response["id"] == request_id
        return response

    def finish(self):
        self.process.stdin.close()
        return self.process.wait(60)

    def kill(self):
        self.process.terminate()
        self.process.wait(60)
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            pipe.close()


def codes(response):
    """The diagnostic codes of a response, typed or off the wire."""
    if isinstance(response, dict):
        return [diagnostic["code"] for diagnostic in response["diagnostics"]]
    return [diagnostic.code for diagnostic in response.diagnostics]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")
