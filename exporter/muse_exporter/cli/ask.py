"""`muse-exporter ask`"""

import os
import signal
import sys
import time
from pathlib import Path

import click

from muse_exporter.agents.watched import AGENT
from muse_exporter.controls import without_controls
from muse_exporter.durations import format_age, parse_duration
from muse_exporter.errors import UsageError

_LOOK_EVERY = 0.2
_YES, _NO, _UNANSWERED = 0, 1, 3


@click.command(short_help="Ask a person for a yes or a no, and wait for it.")
@click.option("--about-to", metavar="TEXT", required=True, help="The exact action.")
@click.option("--why", metavar="TEXT", required=True, help="What makes it necessary.")
@click.option("--considered", metavar="TEXT", required=True, help="The alternatives, and why not them.")
@click.option("--if-no", metavar="TEXT", required=True, help="What you will do instead.")
@click.option(
    "--timeout", metavar="DURATION", type=parse_duration, help="How long to wait. [twice the lane's approval_deadline]"
)
@click.option(
    "--session",
    metavar="ID",
    envvar=AGENT.session_variable,
    default="",
    help=f"The session's whole id. [${AGENT.session_variable}]",
)
@click.option("--config", metavar="FILE", help="The settings that hold the lanes. [as for `serve`]")
@click.option(
    "--state-dir",
    metavar="DIR",
    envvar="MUSE_EXPORTER_STATE_DIR",
    type=click.Path(path_type=Path, readable=False),
    help="A state folder in which to look for the answer, besides the default one.",
)
def command(*, session: str, timeout: float | None, config: str | None, state_dir: Path | None, **answers: str) -> None:
    """Put a check-in to the session's reviewer, and wait. It is for the agent, and needs no network.

    Prints the answer, who gave it and their note. Exits 0 for yes, 1 for no, 2 if nobody could be asked, and 3 if
    nobody answered in time. No answer is not a yes.
    """
    from muse_exporter.model.check_in import CheckIn
    from muse_exporter.model.decision import Choice
    from muse_exporter.model.question import answer_command
    from muse_exporter.probes.files import is_plain_name
    from muse_exporter.progress.answers import answer_folder_in, find_answer
    from muse_exporter.progress.questions import asking
    from muse_exporter.progress.workspace import find_workspace
    from muse_exporter.xdg import default_state_dir

    if not is_plain_name(session):
        raise UsageError(f"nobody was asked: give the session's whole id in --session or ${AGENT.session_variable}")
    if blank := [name for name, text in answers.items() if not text.strip()]:
        raise UsageError(f"--{blank[0].replace('_', '-')} is empty, and the reviewer needs it to decide")
    workspace = find_workspace(session)
    folders = [answer_folder_in(each) for each in (default_state_dir(), state_dir) if each]

    for ending in (signal.SIGTERM, signal.SIGHUP):  # by default they would leave the question's file behind
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    with asking(session, workspace, CheckIn(**answers), folders) as question_id:
        timeout = _default_timeout(session, workspace, config) if timeout is None else timeout
        deadline = time.time() + timeout
        how = f"`{answer_command(session, question_id)}`"
        click.echo(f"Waiting up to {format_age(timeout)} for a person to use the session's page or {how}.", err=True)
        while not find_answer(folders, question_id) and time.time() < deadline:
            time.sleep(_LOOK_EVERY)

    if (given := find_answer(folders, question_id)) is None:
        click.echo(f"No answer in {format_age(timeout)}, so the question is withdrawn. That is not a yes.")
        sys.exit(_UNANSWERED)
    click.echo(without_controls(f"Answer: {given.choice}\nBy: {given.by or 'a person who gave no name'}"))
    if given.note:
        click.echo(without_controls(f"Note: {given.note}"))
    sys.exit(_YES if given.choice is Choice.YES else _NO)


def _default_timeout(session: str, workspace: Path, config: str | None) -> float:
    """Twice the lane's deadline, which gives the second reviewer as long as the first. Settings are slow to load."""
    from muse_exporter.progress.workspace import logged_model
    from muse_exporter.settings.loading import load_settings

    settings = load_settings({"config": config}, os.environ)
    return 2 * settings.lane_for(str(workspace), logged_model(session)).approval_deadline
