import click

from workbench.frontends.cli.oneshot import common_options
from workbench.frontends.cli.progress import ProgressBar
from workbench.frontends.cli.running import finish
from workbench.index.tools.status import build_index, render_status
from workbench.service.workbench import Call, Workbench


@click.command("index")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(readable=False))
@common_options
def command(folder: str | None, roots: tuple[str, ...], as_json: bool) -> None:
    """Index a folder now, on all cores.

    This is never required: each query indexes what it needs.
    """
    with (
        Workbench(roots) if roots else Workbench.opening(folder) as workbench,
        ProgressBar() as bar,
    ):
        path = folder if roots else None
        response = workbench.perform(lambda c: build_index(c, path), Call(progress=bar.update))
    finish(response, render_status, workbench.roots.cwd, as_json=as_json)
