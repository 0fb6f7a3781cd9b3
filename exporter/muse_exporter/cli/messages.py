"""Errors and warnings for the user. They are redacted here, so code that raises one may quote raw text."""

from contextlib import suppress

import click


def warn(message: str) -> None:
    """Prints one line to standard error, if that is open."""
    from muse_exporter.views import safe

    with suppress(OSError):
        click.echo(f"muse-exporter: {safe.message(message)}", err=True)
