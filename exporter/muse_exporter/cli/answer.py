"""`muse-exporter answer`"""

import os
import time

import click

from muse_exporter.cli.options import reading_options
from muse_exporter.settings import Settings
from muse_exporter.views import safe


@click.command(short_help="Say yes or no to a session's `ask`.")
@click.argument("session")
@click.argument("reply", metavar="yes|no", type=click.Choice(["yes", "no"], case_sensitive=False))
@click.option("--question", metavar="ID", help="Answer this question or none. [the only one that is open]")
@click.option("--by", metavar="NAME", help="Who decides. [your user name]")
@click.option("--note", metavar="TEXT", help="A word for the agent, which is also kept on record.")
@reading_options
def command(
    *, settings: Settings, session: str, reply: str, question: str | None, by: str | None, note: str | None
) -> None:
    """Answer the check-in that a session has put with `ask`. It works with or without `serve`.

    Muse's own approvals and questions can only be answered in Muse.
    """
    from muse_exporter.sessions.answering import AnswerRequest, answer
    from muse_exporter.sessions.reading import read_session

    request = AnswerRequest(reply == "yes", question, by or os.environ.get("USER"), note)
    subject, timeline, _ = read_session(settings, session)
    decision = answer(settings, subject, timeline.report, request, time.time())
    click.echo(f"Answered {decision.choice} to: {safe.line(decision.subject or '')}")
