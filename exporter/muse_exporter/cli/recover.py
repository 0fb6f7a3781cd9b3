"""`recover`: what to do after an interruption."""

import time
from pathlib import Path

import click

from muse_exporter.cli.github import inquiry
from muse_exporter.cli.options import reading_options
from muse_exporter.settings.model import Settings

_MOST_NOTES = 10


@click.command("recover", short_help="Say what is safe to do after an interruption.")
@click.argument("session")
@click.option("--json", "as_json", is_flag=True, help="Print the advice as JSON, with every call.")
@click.option(
    "--bundle",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Also keep the evidence, redacted, in this new folder outside the workspace.",
)
@click.option(
    "--assume-stopped", is_flag=True, help="You know that Muse has stopped, though it cannot be seen from here."
)
@reading_options
def command(session: str, as_json: bool, bundle: Path | None, assume_stopped: bool, settings: Settings) -> None:
    """Compare SESSION's log with its workspace, and advise WAIT, STOP, REBUILD, ROLL_BACK or CONTINUE.

    It changes neither, runs none of the commands that it prints, and exits 0 whatever it advises.
    """
    from rich.console import Console

    from muse_exporter.recovery.advice import advise
    from muse_exporter.recovery.bundle import write_bundle
    from muse_exporter.sessions.reading import load_timeline
    from muse_exporter.views import safe
    from muse_exporter.views.quoting import to_json
    from muse_exporter.views.terminal import output
    from muse_exporter.views.terminal.advice import print_advice

    timeline = load_timeline(settings, session)
    advice = advise(timeline, settings, assume_stopped=assume_stopped, forge=inquiry(settings))
    notes = write_bundle(bundle, advice, timeline, settings, time.time()) if bundle else []
    if as_json:
        click.echo(to_json(advice), nl=False)
    else:
        print_advice(advice, Console(width=output.width()))
    if bundle:
        kept = f"The evidence is in {safe.message(str(bundle))}. Read it before you share it."
        more = [f"and {len(notes) - _MOST_NOTES} more in manifest.json"] if len(notes) > _MOST_NOTES else []
        click.echo("\n  ".join([kept, *notes[:_MOST_NOTES], *more]), err=as_json)
