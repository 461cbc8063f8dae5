"""Running the real hosts from .cache/hosts, with a scratch HOME and a scripted model."""

import json
import os
import platform
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from tests.hosts.scripted_model import Use
from workbench.journal.database import journal_path

CACHE = Path(__file__).resolve().parents[2] / ".cache/hosts"

PLATFORM = f"{sys.platform}-{'arm64' if platform.machine() in ('arm64', 'aarch64') else 'x64'}"


class RealHost:
    tells_last_message = True

    def __init__(self, project, home, model):
        self.project, self.home, self.model = project, home, model
        self.node = shutil.which("node", path=f"{CACHE}/node/bin:{os.environ['PATH']}")
        assert (CACHE / self.script).exists(), "Run `make test-hosts`, which installs the hosts."
        programs = filter(None, (self.node, shutil.which("cargo")))
        proxies = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
        self.env = {
            # Without workbench on it, as after `pip install` into a virtual environment.
            "PATH": os.pathsep.join([*map(os.path.dirname, programs), "/usr/bin", "/bin"]),
            "HOME": str(home),
            "TMPDIR": str(self.write_home("tmp/.keep", "").parent),
            **{name: os.environ[name] for name in ("WORKBENCH_HOME", "CARGO_HOME", "RUSTUP_HOME")},
            "NO_PROXY": "127.0.0.1",
            **dict.fromkeys(proxies, model.url),
        }
        self.argv = [*self.program(), *self.configure()]

    def program(self):
        return [self.node, str(CACHE / self.script)]

    def approve_tools(self):
        """Stands for the user's yes to our tools that run or write. Only Codex needs more."""

    def write_home(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def prompt(self, *script):
        self.model.script, self.model.requests = list(script), []
        run = subprocess.run(
            [*self.argv, *self.one_prompt],
            cwd=self.project.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        print(run.stdout, run.stderr)
        assert run.returncode == 0
        assert len(self.model.requests) == len(script)
        return run


class Pi(RealHost):
    name = "pi"
    script = "node_modules/.bin/pi"
    one_prompt = ("-p", "go")

    def configure(self):
        provider = {"baseUrl": f"{self.model.url}/v1", "api": "openai-completions"}
        provider |= {"apiKey": "none", "models": [{"id": "scripted"}]}
        self.write_home(".pi/agent/models.json", {"providers": {"loopback": provider}})
        quiet = {"enableInstallTelemetry": False, "enableAnalytics": False}
        self.write_home(".pi/agent/settings.json", quiet | {"retry": {"enabled": False}})
        self.env |= {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}
        model = ["--provider", "loopback", "--model", "scripted"]
        return ["--offline", "--no-session", "--approve", *model]

    def use(self, tool, **arguments):
        return Use(tool, arguments)

    def write(self, name, content):
        return Use("write", {"path": name, "content": content})

    def shell(self, command):
        return Use("bash", {"command": command})


class Claude(RealHost):
    name = "claude"
    script = "node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs"
    one_prompt = ("-p", "go")

    def configure(self):
        self.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "none",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "MCP_CONNECT_TIMEOUT_MS": "60000",  # for a busy machine
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
        }
        return [
            "--allowedTools=Write,Bash,Agent,EnterWorktree,mcp__workbench",
            "--permission-mode=default",
        ]

    def use(self, tool, **arguments):
        return Use(f"mcp__workbench__{tool}", arguments)

    def write(self, name, content):
        return Use("Write", {"file_path": str(self.project.root / name), "content": content})

    def shell(self, command, **options):
        return Use("Bash", {"command": command, **options})


class Codex(RealHost):
    name = "codex"
    script = "node_modules/.bin/codex"
    one_prompt = ("go",)

    def configure(self):
        config = f"""
            model = "gpt-5.5"
            model_provider = "loopback"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            otel.metrics_exporter = "none"
            features = {{ plugins = false, apps = false, daemon_auto_start = false }}
            # Else a command that is cut short leaves the sandbox's empty .git in /tmp.
            sandbox_workspace_write.exclude_slash_tmp = true
            projects.{json.dumps(str(self.project.root))}.trust_level = "trusted"
            [model_providers.loopback]
            name = "loopback"
            base_url = "{self.model.url}/v1"
            wire_api = "responses"
        """
        self.write_home(".codex/config.toml", config)
        # The flag stands for the user's approval in /hooks, which needs a terminal.
        return ["exec", "--sandbox=workspace-write", "--dangerously-bypass-hook-trust"]

    def use(self, tool, **arguments):
        return Use(tool, arguments, "mcp__workbench")

    def write(self, name, content):
        added = "".join(f"+{line}\n" for line in content.splitlines())
        return Use("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n{added}*** End Patch\n")

    def shell(self, command):
        return Use("exec_command", {"cmd": command})

    def approve_tools(self):
        self.argv += ["--config", 'mcp_servers.workbench.default_tools_approval_mode="approve"']


class Gemini(RealHost):
    name = "gemini"
    script = "node_modules/.bin/gemini"
    one_prompt = ("-p", "go")

    def configure(self):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self.write_home(".gemini/settings.json", settings)
        self.write_home(".gemini/trustedFolders.json", {str(self.project.root): "TRUST_FOLDER"})
        self.env |= {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": "none",
            "METADATA_SERVER_DETECTION": "none",
        }
        return ["--model=gemini-2.5-pro", "--approval-mode=yolo"]

    def use(self, tool, **arguments):
        return Use(f"mcp_workbench_{tool}", arguments)

    def write(self, name, content):
        return Use("write_file", {"file_path": str(self.project.root / name), "content": content})

    def shell(self, command):
        return Use("run_shell_command", {"command": command})


class Copilot(RealHost):
    name = "copilot"
    script = f"node_modules/@github/copilot-{PLATFORM}/copilot"
    one_prompt = ("-p", "go")
    tells_last_message = False

    def program(self):
        return [str(CACHE / self.script)]

    def configure(self):
        self.written = {}
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",  # stands for trusting the folder too
            # It unpacks itself on its first start.
            "COPILOT_CACHE_HOME": str(CACHE / "copilot"),
        }
        return []

    def use(self, tool, **arguments):
        return Use(f"workbench-{tool}", arguments)

    def write(self, name, content):
        path = self.project.root / name
        if before := self.written.get(name):
            step = Use("edit", {"path": str(path), "old_str": before, "new_str": content})
        else:
            path.parent.mkdir(exist_ok=True)
            step = Use("create", {"path": str(path), "file_text": content})
        self.written[name] = content
        return step

    def shell(self, command):
        return Use("bash", {"command": command, "description": "A command"})


class OpenCode(RealHost):
    """Driven through its server, as its own screens do."""

    name = "opencode"
    script = f"node_modules/opencode-{PLATFORM}/bin/opencode"
    one_prompt = ("run", "go")

    def program(self):
        return [str(CACHE / self.script)]

    def configure(self):
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {"scripted": {}}}
        provider["options"] = {"baseURL": f"{self.model.url}/v1", "apiKey": "none"}
        settings = {"provider": {"loopback": provider}, "model": "loopback/scripted"}
        self.write_home(".config/opencode/opencode.json", settings | {"autoupdate": False})
        unwanted = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
        self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in unwanted}
        # It tries to install its plugin library, which our plugin does not need.
        self.env |= {"npm_config_offline": "true", "PWD": str(self.project.root)}
        return []

    def run_once(self, *script):
        return super().prompt(*script)

    def prompt(self, *script):
        self.model.script, self.model.requests = list(script), []
        with self.server() as post:
            session = post("/session", {})["id"]
            post(f"/session/{session}/message", {"parts": [{"type": "text", "text": "go"}]})
            deadline = time.monotonic() + 120
            while self.model.script or not self.is_let_go():
                assert time.monotonic() < deadline
                time.sleep(0.2)
        assert len(self.model.requests) == len(script)

    def is_let_go(self):
        with closing(sqlite3.connect(journal_path())) as journal:
            last = "SELECT ended NOTNULL AND follow_up IS NULL FROM turns ORDER BY id DESC"
            return journal.execute(last).fetchone()[0]

    @contextmanager
    def server(self):
        argv = [*self.argv, "serve", "--hostname=127.0.0.1", "--port=0"]
        options = {"cwd": self.project.root, "env": self.env, "text": True}
        with subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **options
        ) as server:
            try:
                url = next(line for line in server.stdout if "listening" in line).split()[-1]

                def post(route, body):
                    headers = {"Content-Type": "application/json"}
                    request = Request(url + route, json.dumps(body).encode(), headers)
                    with build_opener(ProxyHandler({})).open(request, timeout=300) as reply:
                        return json.load(reply)

                yield post
            finally:
                server.kill()

    def use(self, tool, **arguments):
        return Use(f"workbench_{tool}", arguments)

    def write(self, name, content):
        return Use("write", {"filePath": str(self.project.root / name), "content": content})

    def shell(self, command):
        return Use("bash", {"command": command, "description": "A command"})


EVERY_HOST = [Pi, Claude, Codex, Gemini, Copilot, OpenCode]
