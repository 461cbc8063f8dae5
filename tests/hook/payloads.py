"""A host that sends payloads as the real ones do."""

import json
import os
import subprocess
from unittest.mock import patch

from tests.turns.support import FAILS_ON_BAD
from workbench.frontends.host_hooks import replies

HOOKS = {"onEdit": {"*.py": "echo saw {file}"}, "onStop": {"*.py": FAILS_ON_BAD}}


class Host:
    def __init__(self, project, session="abc-123"):
        self.project = project
        self.session = session

    def send(self, step, name, cwd=".", env=None, **fields):
        event = {
            "session_id": self.session,
            "transcript_path": "/nowhere.jsonl",
            "cwd": str(self.project.root / cwd),
            "hook_event_name": name,
            **fields,
        }
        return self.deliver(step, event, env)

    def deliver(self, step, event, env):
        done = self.project.cli("hook", step, stdin=json.dumps(event), env=env)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def prompt(self, text="go"):
        return self.send("begin", "UserPromptSubmit", prompt=text)

    def tool(self, tool, event="PostToolUse", **arguments):
        return self.send("accumulate", event, tool_name=tool, tool_input=arguments)

    def write(self, name, content):
        return self.tool("Write", file_path=str(self.project.write(name, content)), content=content)

    def shell(self, script, cwd=".", **fields):
        subprocess.run(["sh", "-ec", script], cwd=self.project.root / cwd, check=True)
        call = {"tool_name": "Bash", "tool_input": {"command": script}, **fields}
        return self.send("accumulate", "PostToolUse", cwd=cwd, **call)

    def stop(self, **fields):
        return self.send("check", "Stop", stop_hook_active=True, **fields)


class InProcessHost(Host):
    """The same events without a process for each, which costs half a second."""

    def deliver(self, step, event, env):
        with patch.dict(os.environ, env or {}):
            return replies.reply_to(step, event, trust_all=False)
