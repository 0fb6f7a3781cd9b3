"""What `beat` and `test` share: the flags that choose a progress record."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from muse_exporter.agents.watched import AGENT
from muse_exporter.cli.messages import warn
from muse_exporter.errors import UsageError

if TYPE_CHECKING:
    from muse_exporter.progress.writer import RecordWriter


def record_options(handler: Callable[..., Any]) -> Callable[..., Any]:
    session = click.option(
        "--session", metavar="ID", help=f"The session's whole id, or a job's name. [${AGENT.session_variable}]"
    )
    progress = click.option(
        "--progress",
        metavar="DIR",
        type=click.Path(path_type=Path, readable=False),
        help="Report as a job of its own, in a folder that `serve --progress` reads.",
    )
    return session(progress(handler))


def open_record(session: str | None, progress: Path | None) -> "RecordWriter":
    from muse_exporter.probes.files import is_plain_name
    from muse_exporter.progress.writer import RecordWriter

    if session is not None and not is_plain_name(session):
        raise UsageError("--session names a file: it must not be empty, start with a dot or hold a slash")
    inherited = os.environ.get(AGENT.session_variable, "")
    if session is None and progress is None and is_plain_name(inherited):
        session = inherited
    return RecordWriter(session, progress, warn)
