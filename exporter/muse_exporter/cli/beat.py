"""`muse-exporter beat`"""

import time
from pathlib import Path
from typing import Any

import click

from muse_exporter.cli.record_options import open_record, record_options
from muse_exporter.errors import UsageError
from muse_exporter.model.vocabulary import Phase, State

_STATES = (State.RUNNING, State.BLOCKED, State.COMPLETED, State.FAILED, State.CANCELLED)


@click.command("beat", short_help="Update this session's progress record.")
@click.option("--phase", metavar="PHASE", help=f"{', '.join(Phase)}, or a word of your own.")
@click.option("--working-on", metavar="TEXT", help="What is being done now.")
@click.option("--tests", metavar="COUNT", help="Such as 84/127, or '80 passed, 4 failed'.")
@click.option("--blocker", "blockers", metavar="TEXT", multiple=True, help="What stops the work. Repeatable.")
@click.option("--clear-blockers", is_flag=True, help="Nothing stops the work any more.")
@click.option("--state", metavar="STATE", help=f"{', '.join(_STATES)}. [BLOCKED with --blocker]")
@click.option("--completed", metavar="TEXT", multiple=True, help="A milestone that was reached. Repeatable.")
@click.option("--remaining", metavar="TEXT", multiple=True, help="A milestone ahead. Repeat it to list them all.")
@click.option("--next-checkpoint", metavar="TEXT", help="What to expect next.")
@click.option("--pr", metavar="TEXT", help="The pull request, such as '#123'.")
@click.option("--material-change", is_flag=True, help="Something real has just changed. A beat alone never says so.")
@record_options
def command(
    *,
    session: str | None,
    progress: Path | None,
    state: str | None,
    tests: str | None,
    blockers: tuple[str, ...],
    clear_blockers: bool,
    remaining: tuple[str, ...],
    **declared: Any,
) -> None:
    """Say that the work is moving, and what it is doing.

    What you leave out stays as it was, and an empty value clears it. If the record cannot be written, `beat` warns and
    still exits 0.
    """
    from muse_exporter.progress.beat import Beat
    from muse_exporter.progress.record_format.counts import counts_from_text
    from muse_exporter.progress.record_format.values import parse_state

    try:
        counts = counts_from_text(tests) if tests else None
    except ValueError as error:
        raise UsageError(f"--tests {error}") from None
    if tests and counts is None:
        raise UsageError("--tests needs a count such as 84/127, or an empty value to clear it")
    try:
        declared_state = parse_state(state) if state else None
    except ValueError:
        raise UsageError(f"--state is not one of {', '.join(_STATES)}") from None
    beat = Beat(
        at=time.time(),
        state=declared_state,
        tests=counts,
        clears_tests=tests is not None,
        blockers=blockers if blockers or clear_blockers else None,
        remaining=remaining or None,
        **declared,
    )
    open_record(session, progress).update(beat)
