"""`hermit completion`."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
    In ~/.bashrc:  eval "$(hermit completion bash)"
    In ~/.zshrc:   eval "$(hermit completion zsh)"
    For fish:      hermit completion fish > ~/.config/fish/completions/hermit.fish
    """
    script = get_completion_class(shell)
    assert script
    click.echo(script(context.find_root().command, {}, "hermit", "_HERMIT_COMPLETE").source())
