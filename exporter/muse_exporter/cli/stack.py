"""`muse-exporter stack`"""

import shlex
from pathlib import Path

import click

from muse_exporter.cli.stack_folder import stack_files, write_stack
from muse_exporter.errors import UsageError


@click.command(short_help="Write the compose file, boards and alert rules to a folder.")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Also replace files that you changed. Yours are kept as NAME.bak.")
def command(folder: Path, force: bool) -> None:
    """Write the compose files, Grafana boards and alert rules to DIR, with the source of the exporter's image.

    Run it again after an upgrade. Files that you changed are left alone, and named.
    """
    try:
        kept = write_stack(folder, stack_files(), force=force)
    except OSError as error:
        raise UsageError(f"cannot write the stack: {error.filename}: {error.strerror}") from error
    for name in kept:
        click.echo(f"Kept your {name}; this version's is beside it, as {Path(name).name}.new")
    click.echo(
        f"The stack is in {folder}. Start it there with one of:\n\n"
        f"  cd {shlex.quote(str(folder))}\n"
        "  docker compose up        # everything in containers\n"
        "  sh stack/native.sh       # the exporter outside, where it sees processes; the way on a Mac\n"
        "  docker compose up demo   # with made-up sessions"
    )
