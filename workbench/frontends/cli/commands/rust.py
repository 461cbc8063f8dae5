from typing import Any

import click

from workbench.frontends.cli.oneshot import common_options, tool_command
from workbench.frontends.cli.running import run_tool


@click.group("rust")
def command() -> None:
    """Test and validate a cargo workspace, and see what did not run.

    \b
    Examples:
      workbench rust test
      workbench rust validate --affected
      workbench rust evidence
    """


def _features(ctx: click.Context, param: click.Parameter, value: str | None) -> object:
    return (
        value if value in (None, "default", "all", "none") else str(value).replace(",", " ").split()
    )


path = click.option(
    "--path", metavar="DIR", help="The workspace. Default: the one around or below here."
)
features = click.option(
    "-F",
    "--features",
    callback=_features,
    metavar="LIST",
    help="default, all, none, or names with commas.",
)
timeout = click.option(
    "--timeout", "timeout_seconds", type=float, help="Seconds for each cargo command."
)
changed = click.argument("changed_paths", metavar="[CHANGED]...", nargs=-1)
running = (
    click.option(
        "-p",
        "--package",
        "targets",
        multiple=True,
        metavar="NAME",
        help="Only this member; repeatable.",
    ),
    features,
    timeout,
    click.option("--preview", is_flag=True, help="Only show the commands."),
)
building = (
    *running,
    click.option("--all-targets", is_flag=True, help="Examples and benches too."),
    click.option(
        "--workspace/--no-workspace",
        default=True,
        help="Every member (the default), or what a bare cargo picks.",
    ),
)


def _add(name: str, tool: str, text: str, *parameters: Any, **rest: Any) -> None:
    command.add_command(tool_command(name, text, *parameters, path, tool=tool, **rest))


_add("environment", "rust_environment", "Show which toolchain would run. rustup downloads nothing.")
_add(
    "inspect",
    "rust_project_inspect",
    "Show members, targets, features and lockfile. Builds nothing.",
    click.option(
        "--unused", "scan_unused_dependencies", is_flag=True, help="Look for unused dependencies."
    ),
)
_add(
    "test",
    "rust_test",
    "Run the tests, and name those that failed or never ran.",
    click.argument("extra_args", metavar="[FILTER] [-- CARGO_ARGS...]", nargs=-1),
    *building,
    click.option("--doc-tests/--no-doc-tests", default=True, help="Run doctests (the default)."),
    click.option("--failed", "failed_only", is_flag=True, help="Rerun the last run's failures."),
    examples=["rust test -p parser --features all", "rust test -- --release -- --include-ignored"],
)
_add(
    "select",
    "rust_test_select",
    "List the members that the CHANGED files affect. Default: git's changes.",
    changed,
    click.option(
        "--test-file", "test_files", multiple=True, metavar="FILE", help="Add this file's member."
    ),
    features,
    click.option(
        "--check-all-features", is_flag=True, help="Compile the selection with all features."
    ),
    timeout,
)
_add(
    "check",
    "rust_check",
    "Run cargo check. Each error has its code, place and suggestion.",
    *building,
)
_add(
    "tdd",
    "rust_tdd_checkpoint",
    "Find CHANGED code with no related test change. Default: git's changes.",
    changed,
    click.option(
        "--test-changed",
        "test_changed_paths",
        multiple=True,
        metavar="FILE",
        help="A changed test.",
    ),
)
_add("build", "rust_build", "Run cargo build.", *building, confirm=True)
_add(
    "validate",
    "rust_validation_bundle",
    "Run every step: lockfile, check, test, scope, declared checks.",
    *running,
    click.option("--affected", is_flag=True, help="Only the members that the changes affect."),
    click.option(
        "--quality/--no-quality",
        default=True,
        help="Run declared clippy and fmt gates (the default).",
    ),
)
_add(
    "evidence",
    "rust_completion_evidence",
    "Say whether recorded runs prove the files as they are now. CHANGED adds to git's changes.",
    changed,
)


@command.command("diagnose")
@click.argument("file", type=click.File("rb"), default="-")
@path
@common_options
def diagnose(file: Any, **options: Any) -> None:
    """Reduce cargo's output, from FILE or stdin, to its errors.

    \b
    Example:
      cargo test 2>&1 | workbench rust diagnose
    """
    from workbench.runners.cargo.tools.diagnose import MAX_OUTPUT_CHARACTERS

    if file.isatty():
        raise click.UsageError("Name a file, or pipe cargo's output in.")
    output = file.read(4 * MAX_OUTPUT_CHARACTERS + 4).decode("utf-8-sig", errors="replace")
    run_tool("rust_failure_diagnose", output=output, **options)
