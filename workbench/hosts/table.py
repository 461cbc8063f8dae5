"""Each agent host: the project files it reads, and what workbench puts in them."""

from collections.abc import Mapping
from typing import NamedTuple

from workbench.hosts.settings.parts import HookEvent, Hooks, JsonServer, PiExtension, SettingsPart
from workbench.hosts.settings.toml_server import TomlServer

# A host that times a hook out lets the turn end unchecked, so our own timeouts must come first.
BEGIN_SECONDS, EDIT_SECONDS, LONG_SECONDS = 60, 300, 3600

# Codex starts a server with little of the user's environment, which would split the journal
# from the hooks' and could pick another toolchain or build other code.
_PASSED_BY_CODEX = [
    *("WORKBENCH_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"),
    *("PI_CODING_AGENT_DIR", "TRACE_PATH", "TRACE_SOCKET", "TRACE_DB"),
    *("CARGO_HOME", "CARGO_TARGET_DIR", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "RUSTFLAGS"),
    *("CARGO_BUILD_RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "RUSTDOCFLAGS", "RUSTC_WRAPPER"),
    *("CARGO_BUILD_TARGET", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_JOBS", "CARGO_NET_OFFLINE"),
    *("RUST_BACKTRACE", "RUST_MIN_STACK", "RUST_TEST_THREADS", "SQLX_OFFLINE"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYENV_VERSION", "PYTEST_ADDOPTS"),
    *("UV_PROJECT_ENVIRONMENT", "POETRY_VIRTUALENVS_PATH", "DJANGO_SETTINGS_MODULE"),
    *("NODE_ENV", "NODE_OPTIONS", "NODE_PATH", "JAVA_HOME"),
    *("GOROOT", "GOPATH", "GOFLAGS", "GOCACHE", "GOMODCACHE", "GOTOOLCHAIN", "GOWORK"),
    *("GOPROXY", "GOPRIVATE", "CGO_ENABLED", "CC", "CXX", "CFLAGS", "LDFLAGS"),
    *("PKG_CONFIG_PATH", "LD_LIBRARY_PATH", "DATABASE_URL", "WORKBENCH_LOG"),
]


class Host(NamedTuple):
    name: str
    """Of its program too."""
    title: str
    files: Mapping[str, tuple[SettingsPart, ...]]
    approval: str
    """What the host itself asks of the user before it uses these files."""


# With no matcher, so that the journal has the host's own tool calls too.
_TURN_EVENTS = (
    HookEvent("UserPromptSubmit", "begin", BEGIN_SECONDS),
    HookEvent("PostToolUse", "accumulate", EDIT_SECONDS),
    HookEvent("PermissionRequest", "wait", BEGIN_SECONDS),
    HookEvent("Stop", "check", LONG_SECONDS),
)
_FAILED_TOOL = HookEvent("PostToolUseFailure", "accumulate", EDIT_SECONDS)
_OWN_TOOL = HookEvent("PreToolUse", "locate", BEGIN_SECONDS, matcher="mcp__workbench__.*")

CLAUDE = Host(
    "claude",
    "Claude Code",
    {
        ".claude/settings.json": (Hooks((*_TURN_EVENTS, _FAILED_TOOL, _OWN_TOOL)),),
        ".mcp.json": (JsonServer({"type": "stdio", "alwaysLoad": True}),),
    },
    "trust the folder and approve the workbench server when it asks",
)

PI = Host(
    "pi",
    "Pi",
    {".pi/extensions/workbench.ts": (PiExtension(),)},
    "trust the project when it asks (with -p, pass --approve)",
)

CODEX = Host(
    "codex",
    "Codex",
    {
        ".codex/hooks.json": (Hooks(_TURN_EVENTS),),
        ".codex/config.toml": (
            TomlServer(
                {
                    # Else Codex waits one second, then silently starts the turn without the tools.
                    "required": True,
                    "startup_timeout_sec": 60,
                    "tool_timeout_sec": LONG_SECONDS,
                    "env_vars": _PASSED_BY_CODEX,
                    # Else the model sees the tools only after searching for them.
                    "omit_tools_from": ["deferred"],
                }
            ),
        ),
    },
    "trust the project, then approve the four hooks in /hooks",
)

GEMINI = Host(
    "gemini",
    "Gemini CLI",
    {
        ".gemini/settings.json": (
            Hooks(
                (
                    HookEvent("BeforeAgent", "begin", BEGIN_SECONDS * 1000),
                    HookEvent("AfterTool", "accumulate", EDIT_SECONDS * 1000),
                    HookEvent("Notification", "wait", BEGIN_SECONDS * 1000),
                    HookEvent("AfterAgent", "check", LONG_SECONDS * 1000),
                ),
                comments=True,
            ),
            JsonServer({"timeout": LONG_SECONDS * 1000}, comments=True),
        )
    },
    "trust the folder when it asks",
)

HOSTS = (CLAUDE, PI, CODEX, GEMINI)
