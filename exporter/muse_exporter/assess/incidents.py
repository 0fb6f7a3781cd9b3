"""Names each trouble of a session, so that an acknowledgement or a notification can tell it from the next.

A name is made of what the logs and records say, so every process finds the same one. Names are stored: keep their form.
"""

from hashlib import sha256

from muse_exporter.assess.declared import Job
from muse_exporter.assess.subject import Subject
from muse_exporter.model.report import Blocker
from muse_exporter.model.vocabulary import State


def named(kind: str, mark: float | str) -> str:
    """The name of the incident of this kind that began at a time, or is about a call or a session."""
    return f"{kind}/{mark}" if isinstance(mark, str) else f"{kind}/{mark:.3f}"


def silence(subject: Subject) -> str:
    """The silence since the last record. A file's time or CPU use would not be the same after a restart."""
    return named("silence", _last_move(subject))


def death(subject: Subject) -> str:
    """The loss of the process that wrote the last record."""
    return named("death", _last_move(subject))


def ending(subject: Subject, state: State) -> str:
    """The way that the latest run ended, or the state that a job's record declares."""
    if isinstance(subject, Job):
        return named(state.lower(), subject.record.heartbeat_at)
    if loss := subject.log.interruption:
        return named(state.lower(), loss.noticed_at)
    return named(state.lower(), subject.log.run.run_id if subject.log.run else "")


def wait(blocker: Blocker) -> str:
    """One blocker. Its text tells it from others that opened with it."""
    digest = sha256(blocker.summary.encode(errors="replace")).hexdigest()[:8]
    return f"{named(blocker.kind, blocker.since)}/{digest}"


def undated(incident: str) -> tuple[str, str]:
    """The name of a stall or a wait without its time: its kind, and a wait's digest."""
    kind, _, rest = incident.partition("/")
    return kind, rest.partition("/")[2]


def _last_move(subject: Subject) -> float | str:
    return subject.record.heartbeat_at if isinstance(subject, Job) else str(subject.log.moves)
