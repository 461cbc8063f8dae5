"""Starting cargo and rustc: to read, which runs nothing of the project's, or to build."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from workbench.core import process
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.git import Git
from workbench.core.tool import Context
from workbench.proof.findings import Finding
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.workspace import rustup
from workbench.runners.cargo.workspace.cargo_errors import explain
from workbench.runners.cargo.workspace.inert_config import cargo_home, inert_arguments

READ_TIMEOUT_SECONDS = 120
MAX_READ_BYTES = 256 * 1024 * 1024
MAX_LINE_BYTES = 16 * 1024 * 1024
NO_CARGO = "cargo is not on PATH. Install Rust, or add cargo's bin folder to PATH."


def cargo_missing(context: Context) -> str | None:
    return None if process.find_program("cargo") else NO_CARGO


class Programs:
    """One workspace's toolchain. `trusted` means that the caller asked for a build."""

    def __init__(self, context: Context, root: Path, *, trusted: bool) -> None:
        self.root = root
        self.choice = choice = rustup.choose(root)
        self._reading_folder = root if trusted else Path("/")
        self._cancel, self._trusted = context.cancel, trusted
        if choice.cargo is None:
            raise ToolError(Fault.TOOL_UNAVAILABLE, NO_CARGO)
        for problem in rustup.problems(choice):
            if problem.severity == "error":
                raise ToolError(problem.code, problem.message, path=problem.path)
        self.substituted = choice.from_project and not trusted
        folder = choice.default if self.substituted else choice.folder
        if self.substituted and folder is None:
            message = (
                f"Reading does not run the project's toolchain {choice.name}, and rustup has no "
                "default to read with. Run `rustup default stable`."
            )
            raise ToolError(Code.TOOLCHAIN_NOT_INSTALLED, message)
        self._environment = {**context.variables, "RUSTUP_AUTO_INSTALL": "0"}
        if folder:
            # Named outright, so that rustup does not fetch a toolchain file's components either.
            managed = folder.parent == rustup.rustup_home() / "toolchains"
            self._environment["RUSTUP_TOOLCHAIN"] = folder.name if managed else str(folder)
            self._environment["RUSTUP_HOME"] = str(rustup.rustup_home())

    def read(self, *arguments: str) -> process.Finished:
        """An offline cargo command. Before a build is asked for, it sees only the inert config."""
        manifest = ["--manifest-path", str(self.root / "Cargo.toml")]
        flags = [
            "--offline",
            "--color",
            "never",
            *([] if self._trusted else inert_arguments(self.root)),
        ]
        return self.probe("cargo", *arguments, *manifest, *flags)

    def complaint(self, finished: process.Finished) -> Finding:
        """Why a command that only reads has failed."""
        return explain(finished.stderr.decode(errors="replace"), self.root, self._reading_folder)

    def probe(self, *argv: str) -> process.Finished:
        settings = {"CARGO_CACHE_RUSTC_INFO": "0", "CARGO_HOME": str(cargo_home())}
        finished = process.run(
            argv,
            cwd=self._reading_folder,
            env=self._environment | settings,
            timeout=READ_TIMEOUT_SECONDS,
            cancel=self._cancel,
            capture_limit=MAX_READ_BYTES,
        )
        if finished.timed_out:
            message = (
                f"`{process.shown(argv[:2])}` took over {READ_TIMEOUT_SECONDS} s. "
                "Check whether another cargo holds the package cache's lock."
            )
            raise ToolError(Fault.TIMEOUT, message)
        return finished

    def execute(
        self, argv: Sequence[str], timeout: float, on_lines: process.LineHandler | None = None
    ) -> process.Finished:
        """One pipe for both streams keeps cargo's headers in order with the tests' results."""
        return process.run(
            argv,
            cwd=self.root,
            env=self._environment
            | {"CARGO_TERM_PROGRESS_WHEN": "never", "NEXTEST_EXPERIMENTAL_LIBTEST_JSON": "1"},
            timeout=timeout,
            cancel=self._cancel,
            merge_stderr=True,
            on_lines=on_lines,
            line_limit=MAX_LINE_BYTES,
            dies_with_us=True,
        )

    @cached_property
    def is_lockfile_ignored(self) -> bool:
        """Whether git ignores Cargo.lock, which is then cargo's to keep up to date."""
        git, path = Git.enclosing(self.root, self._cancel), str(self.root / "Cargo.lock")
        ignored = ("--others", "--ignored", "--exclude-standard")
        return bool(git and git.attempt("ls-files", *ignored, "--", path).stdout)

    @property
    def is_locked(self) -> bool:
        return (self.root / "Cargo.lock").exists() and not self.is_lockfile_ignored

    @cached_property
    def compiler(self) -> dict[str, str]:
        """The fields of `rustc -vV`, with its first line as "version"."""
        finished = self.probe("rustc", "-vV")
        first, *rest = finished.stdout.decode(errors="replace").split("\n")
        if finished.exit_code:
            cause = finished.stderr.decode(errors="replace").strip()[:500]
            raise ToolError(Fault.TOOL_UNAVAILABLE, f"rustc does not run: {cause}. Reinstall it.")
        return {"version": first} | dict(line.split(": ", 1) for line in rest if ": " in line)

    @cached_property
    def platform(self) -> frozenset[str]:
        """The cfgs that are set on this machine, such as `unix` and `target_os="linux"`."""
        return frozenset(self.probe("rustc", "--print", "cfg").stdout.decode().split())
