"""`muse-exporter completion`"""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command(short_help="Print the script that completes commands and flags.")
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and flags in your shell.

    \b
    bash, in ~/.bashrc:  eval "$(muse-exporter completion bash)"
    zsh, in ~/.zshrc:    eval "$(muse-exporter completion zsh)"
    fish, once:          muse-exporter completion fish > ~/.config/fish/completions/muse-exporter.fish
    """
    click.echo(_SHELLS[shell](context.find_root().command, {}, "muse-exporter", "_MUSE_EXPORTER_COMPLETE").source())
