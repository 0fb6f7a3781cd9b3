"""Prints the warnings and errors of every command."""

from contextlib import suppress

import click


def warn(message: str) -> None:
    """Prints a redacted message to stderr, if that can still be written."""
    from muse_exporter import privacy

    with suppress(OSError):
        click.echo(f"muse-exporter: {privacy.for_display(message, privacy.LONG_TEXT)}", err=True)
