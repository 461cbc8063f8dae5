"""Running git so that a repository's own config starts no program."""

import os
import time
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path

from workbench.core import process
from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.roots import git_work_tree
from workbench.core.spelling import stored_spelling

TIMEOUT_SECONDS = 60
SLOW_SECONDS = 2
MAX_OUTPUT_BYTES = 128 * 1024 * 1024
# As we call them, these read no file of the work tree, and so start no filter.
_READ_NO_FILE = frozenset(
    {"config", "log", "ls-files", "ls-tree", "rev-parse", "symbolic-ref", "rev-list"}
    | {"cat-file", "check-attr", "check-ignore", "diff-tree", "merge-base"}
)


def _with_alarm(request: CancelToken, alarm: Callable[[], object]) -> CancelToken:
    due, once = time.monotonic() + SLOW_SECONDS, cache(alarm)
    return CancelToken(request.check, lambda: time.monotonic() > due and once())


class Git:
    """One work tree. Give `diff` the flags `--no-ext-diff --no-textconv`."""

    def __init__(self, top: Path, cancel: CancelToken) -> None:
        self.top = top
        self.cancel = cancel
        self._prefix = os.path.join(top, "")

    @classmethod
    def enclosing(cls, folder: Path, cancel: CancelToken) -> "Git | None":
        top = git_work_tree(folder)
        return cls(top, cancel) if top and process.find_program("git") else None

    def attempt(
        self,
        *arguments: str,
        stdin: bytes | None = None,
        if_slow: Callable[[], object] | None = None,
    ) -> process.Finished:
        """Run git, which may fail. `if_slow` is called once meanwhile, and may raise to end it."""
        settings = {"core.fsmonitor": "false", "core.hooksPath": os.devnull}
        if next(word for word in arguments if not word.startswith("-")) not in _READ_NO_FILE:
            settings |= self._without_repository_filters
        # The user's own settings keep their numbers. Ours come after them, and so win.
        inherited = os.environ.get("GIT_CONFIG_COUNT", "").strip()
        first = int(inherited) if inherited.isdecimal() else 0
        environment = {
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_NO_LAZY_FETCH": "1",
            "GIT_CONFIG_COUNT": str(first + len(settings)),
        }
        for number, (key, value) in enumerate(settings.items(), first):
            environment[f"GIT_CONFIG_KEY_{number}"] = key
            environment[f"GIT_CONFIG_VALUE_{number}"] = value
        finished = process.run(
            ["git", *arguments],
            cwd=self.top,
            env=environment,
            stdin=stdin,
            timeout=TIMEOUT_SECONDS,
            cancel=_with_alarm(self.cancel, if_slow) if if_slow else self.cancel,
            capture_limit=MAX_OUTPUT_BYTES,
        )
        if finished.timed_out:
            message = f"git {arguments[0]} took over {TIMEOUT_SECONDS} s. Check the repository."
            raise ToolError(Fault.TIMEOUT, message)
        return finished

    def output(
        self,
        *arguments: str,
        stdin: bytes | None = None,
        if_slow: Callable[[], object] | None = None,
    ) -> bytes:
        finished = self.attempt(*arguments, stdin=stdin, if_slow=if_slow)
        if finished.exit_code or finished.cut:
            cause = finished.stderr.decode(errors="replace").strip() or "too much output"
            message = f"git {arguments[0]} failed in {self.top}: {cause}"
            raise ToolError(Fault.TOOL_UNAVAILABLE, message)
        return finished.stdout

    def commit(self, revision: str = "HEAD") -> str | None:
        """The commit that a revision names, or None, as for HEAD before the first commit."""
        found = self.attempt(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        )
        return None if found.exit_code else found.stdout.decode().strip()

    def branch(self) -> str | None:
        """The current branch's name, or None while HEAD is detached."""
        name = self.attempt("symbolic-ref", "--quiet", "--short", "HEAD").stdout
        return name.decode(errors="replace").strip() or None

    def core_setting(self, name: str) -> str:
        """A key of git's `core` section, in lower case. Empty where it is not set."""
        return self._core_settings.get(f"core.{name}", "")

    @cached_property
    def _core_settings(self) -> dict[str, str]:
        listing = self.attempt("config", "-z", "--get-regexp", r"^core\.").stdout
        entries = (each.partition("\n") for each in os.fsdecode(listing).lower().split("\0"))
        return {key: value for key, _, value in entries}

    def paths(self, names: Sequence[bytes]) -> list[Path]:
        return sorted({self.path(name) for name in names if name})

    def path(self, name: bytes) -> Path:
        """The file that git names. On macOS, git composes accents that the disk may keep apart."""
        path = self.top / os.fsdecode(name)
        return path if name.isascii() else stored_spelling(path)

    def path_text(self, name: bytes) -> str:
        """Give `path` as a string, which is many times quicker for a list of all files."""
        return self._prefix + name.decode() if name.isascii() else str(self.path(name))

    @cached_property
    def _without_repository_filters(self) -> dict[str, str]:
        """Switch off the repository's filters, which `status` and `diff` run. The user's stay."""
        listing = self.attempt(
            "config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^filter\."
        )
        fields = os.fsdecode(listing.stdout).split("\0")
        return {
            key: "false" if key.endswith(".required") else ""
            for scope, key in zip(fields[::2], fields[1::2], strict=False)
            if scope in ("local", "worktree")
        }
