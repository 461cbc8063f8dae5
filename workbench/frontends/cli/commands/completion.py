import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the shell completion script.

    \b
    bash: eval "$(workbench completion bash)"   in ~/.bashrc
    zsh:  eval "$(workbench completion zsh)"    in ~/.zshrc
    fish: workbench completion fish | source    in config.fish
    """
    completion = get_completion_class(shell)
    assert completion is not None
    root = context.find_root().command
    click.echo(completion(root, {}, "workbench", "_WORKBENCH_COMPLETE").source())
