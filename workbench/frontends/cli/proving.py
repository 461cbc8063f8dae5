"""The commands that run the tests and give a verdict."""

import sys
from typing import Any

import click

from workbench.core.roots import git_work_tree
from workbench.frontends.cli.oneshot import common_options, tool_command
from workbench.frontends.cli.output import write_bytes
from workbench.frontends.cli.progress import ProgressBar
from workbench.frontends.cli.running import finish, run_tool, show
from workbench.service.registry import find_tool
from workbench.service.workbench import Call, Workbench

_EVIDENCE = tool_command(
    "evidence",
    "Tell whether recorded test runs prove these files.\n\n"
    'It runs nothing, and exits 0 only for the verdict "proven".',
    click.argument("path", required=False, type=click.Path()),
    examples=["evidence", "evidence services/api"],
)

family = click.Group(commands=[_EVIDENCE])


@family.command("test")
@click.argument("path", required=False, type=click.Path())
@click.option("--affected", is_flag=True, help="Only the tests that the changes can reach.")
@click.option("--failed", is_flag=True, help="Only the tests that failed last time.")
@click.option(
    "-k", "--filter", metavar="NAME", help="Only tests that match, in the runner's syntax."
)
@click.option("--runner", metavar="NAME", help="Only the projects of this runner.")
@click.option(
    "--features", metavar="NAME", multiple=True, help="A cargo feature or Go build tag; repeatable."
)
@click.option("--timeout", "timeout_seconds", type=float, help="Seconds for each project.")
@click.option("--preview", is_flag=True, help="Only show what would run.")
@click.option("--watch", is_flag=True, help="Run the affected tests after each change.")
@common_options
def test(preview: bool, watch: bool, **options: Any) -> None:
    """Run the tests, and record what that proves.

    It covers every project at or below PATH, and names the tests that did not run.

    \b
    Examples:
      workbench test
      workbench test --affected
      workbench test tests/test_cart.py -k total
    """
    if not watch:
        run_tool("test", execute=not preview, **options)
    from workbench.service.changes import ChangeFeed

    roots, as_json = options.pop("roots"), options.pop("as_json")
    affected = not (options["failed"] or options["filter"])
    arguments = options | {"affected": affected, "execute": not preview}

    def run() -> None:
        with ProgressBar() as bar:
            response = workbench.call("test", arguments, Call(progress=bar.update))
        show(response, find_tool("test").render, workbench.roots.cwd, as_json=as_json)
        click.echo("Watching for changes. Ctrl-C stops.", err=True)

    with Workbench(roots, journal_calls=False) as workbench:
        workbench.roots.resolve(options["path"], own_only=True)
        ChangeFeed(workbench).follow_with_tests(run)


@family.command("check")
@click.option("--base", metavar="REF", help="Check all since the branch left this. Default: HEAD.")
@click.option("--trust", is_flag=True, help="Run the project's config as it stands, as in CI.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "github"]),
    default="text",
    help="markdown is a summary for a pull request, and github prints annotations.",
)
@common_options
def check(form: str, **options: Any) -> None:
    """Judge a change by its hooks, tests and audit, as a stop would.

    It exits 0 when the verdict is proven or unobserved, and 1 otherwise.

    \b
    Examples:
      workbench check
      workbench check --base main
    """
    if form == "text":
        run_tool("check", execute=True, **options)
    if options["as_json"]:
        raise click.UsageError("Give either --json or --format.")
    from workbench.frontends.cli.pull_request import Publication

    with Workbench(options["roots"], trust_all=options["trust"]) as workbench, ProgressBar() as bar:
        arguments = {"base": options["base"], "execute": True}
        response = workbench.call("check", arguments, Call(progress=bar.update))
    if response.data is None:
        finish(response, lambda _: (), workbench.roots.cwd, as_json=False)
    root = workbench.roots.project
    page = Publication(response.data, response.diagnostics, git_work_tree(root) or root)
    lines = [page.markdown()] if form == "markdown" else [f"{a}\n" for a in page.annotations()]
    write_bytes("".join(lines).encode(errors="replace"), sys.stdout)
    click.echo(response.summary, err=True)
    sys.exit(response.exit_code)
