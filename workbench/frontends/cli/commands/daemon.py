import click

from workbench.frontends.daemon import daemon_roots, serve


@click.command("daemon")
@click.option(
    "--root",
    "roots",
    multiple=True,
    metavar="DIR",
    help="An absolute folder to serve; repeatable. Default: `roots` in config.toml and trace.json.",
)
def command(roots: tuple[str, ...]) -> None:
    """Keep the index warm, and serve it on a Unix socket.

    Commands and agents use a daemon that covers their root, and otherwise work alone.
    TRACE_PATH, TRACE_SOCKET and TRACE_DB override the roots, the socket and the index file.
    """
    serve(daemon_roots(roots))
