from collections.abc import Callable
from typing import Any, NoReturn

import click

from workbench.frontends.cli.oneshot import F, common_options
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


def _options(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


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
running = _options(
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
building = _options(
    running,
    click.option("--all-targets", is_flag=True, help="Examples and benches too."),
    click.option(
        "--workspace/--no-workspace",
        default=True,
        help="Every member (the default), or what a bare cargo picks.",
    ),
)


def subcommand(name: str) -> Callable[[Callable[..., None]], click.Command]:
    return lambda function: command.command(name)(path(common_options(function)))


def _run(tool: str, **options: Any) -> NoReturn:
    if "preview" in options:
        options["execute"] = not options.pop("preview")
    run_tool(tool, **options)


@subcommand("environment")
def environment(**options: Any) -> None:
    """Show which toolchain would run. rustup downloads nothing."""
    _run("rust_environment", **options)


@subcommand("inspect")
@click.option(
    "--unused", "scan_unused_dependencies", is_flag=True, help="Look for unused dependencies."
)
def inspect(**options: Any) -> None:
    """Show members, targets, features and lockfile. Builds nothing."""
    _run("rust_project_inspect", **options)


@subcommand("test")
@click.argument("extra_args", metavar="[FILTER] [-- CARGO_ARGS...]", nargs=-1)
@building
@click.option("--doc-tests/--no-doc-tests", default=True, help="Run doctests (the default).")
@click.option("--failed", "failed_only", is_flag=True, help="Rerun the last run's failures.")
def test(**options: Any) -> None:
    """Run the tests, and name those that failed or never ran.

    \b
    Examples:
      workbench rust test -p parser --features all
      workbench rust test -- --release -- --include-ignored
    """
    _run("rust_test", **options)


@subcommand("select")
@changed
@click.option(
    "--test-file", "test_files", multiple=True, metavar="FILE", help="Add this file's member."
)
@features
@click.option("--check-all-features", is_flag=True, help="Compile the selection with all features.")
@timeout
def select(**options: Any) -> None:
    """List the members that the CHANGED files affect. Default: git's changes."""
    _run("rust_test_select", **options)


@subcommand("check")
@building
def check(**options: Any) -> None:
    """Run cargo check. Each error has its code, place and suggestion."""
    _run("rust_check", **options)


@subcommand("diagnose")
@click.argument("file", type=click.File("rb"), default="-")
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
    _run("rust_failure_diagnose", output=output, **options)


@subcommand("tdd")
@changed
@click.option(
    "--test-changed", "test_changed_paths", multiple=True, metavar="FILE", help="A changed test."
)
def tdd(**options: Any) -> None:
    """Find CHANGED code with no related test change. Default: git's changes."""
    _run("rust_tdd_checkpoint", **options)


@subcommand("build")
@building
def build(**options: Any) -> None:
    """Run cargo build."""
    _run("rust_build", confirm=True, **options)


@subcommand("validate")
@running
@click.option("--affected", is_flag=True, help="Only the members that the changes affect.")
@click.option(
    "--quality/--no-quality", default=True, help="Run declared clippy and fmt gates (the default)."
)
def validate(**options: Any) -> None:
    """Run every step: lockfile, check, test, scope, declared checks."""
    _run("rust_validation_bundle", **options)


@subcommand("evidence")
@changed
def evidence(**options: Any) -> None:
    """Say whether recorded runs prove the files as they are now. CHANGED adds to git's changes."""
    _run("rust_completion_evidence", **options)
