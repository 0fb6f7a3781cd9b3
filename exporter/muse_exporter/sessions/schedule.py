"""Says when a session or a job next needs a look. Times fall on whole seconds, so that looks share a wake-up."""

import math

from muse_exporter.assess.subject import Subject
from muse_exporter.durations import HOUR
from muse_exporter.model.alerts import FINISHED_LASTS
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import Liveness, State
from muse_exporter.sessions.followed import Followed
from muse_exporter.sessions.retention import ATTENTION_SPAN

POLL_WITHOUT_EVENTS = 0.15
AWAITED_EVERY = 2
_FRESH_FOR = 5.0
_LINGERS_FOR = 30.0
"""Reminder logs are written, and the process exits, a little after the last record."""
_LINGERING_EVERY = 5
_SILENT_COMMAND_AWAITED_FOR = HOUR


def in_whole_seconds(seconds: float, now: float) -> float:
    """The next time that is a multiple of `seconds`."""
    return (now // seconds + 1) * seconds


def next_poll(session: Followed, now: float, *, has_events: bool) -> float | None:
    """When to look for what no file event tells: a death, CPU use or output. None for a session at rest."""
    quiet_for, is_awaited = abs(now - session.stirred_at), _is_awaited(session, now)
    if not is_awaited and quiet_for >= _LINGERS_FOR:
        return in_whole_seconds(1, now) if session.needs_second_look else None
    if not has_events:
        return now + POLL_WITHOUT_EVENTS
    if quiet_for < _FRESH_FOR or session.needs_second_look:
        return in_whole_seconds(1, now)
    return in_whole_seconds(AWAITED_EVERY if is_awaited else _LINGERING_EVERY, now)


def next_threshold_of_session(session: Followed, retain: float, now: float) -> float:
    """A log that shows no session, or is a copy, has only its retirement."""
    if session.observation and session.report:
        return next_threshold(session.observation, session.report, retain, now)
    expires_at = session.logs.main.lines.stamp.modified_at + retain
    return in_whole_seconds(1, expires_at) if now // 1 <= expires_at else math.inf


def next_threshold(subject: Subject, report: SessionReport, retain: float, now: float) -> float:
    """When time alone next changes a report or ends its retention. A stall is found by polling."""
    lane, last_sign_at = subject.lane, report.last_sign_at
    times = [report.active_at + retain, report.active_at + ATTENTION_SPAN]
    times += (blocker.since + lane.approval_deadline for blocker in report.blockers)
    if report.work_open:
        times += last_sign_at + lane.overdue_after, last_sign_at + lane.stale_after
        times.append((report.started_at or math.inf) + lane.run_deadline)
    elif report.alerts or report.silenced:
        times.append((report.ended_at or last_sign_at) + FINISHED_LASTS)
    if subject.acknowledgement and subject.acknowledgement.until:
        times.append(subject.acknowledgement.until)
    return min((in_whole_seconds(1, at) for at in times if now // 1 <= at < math.inf), default=math.inf)


def _is_awaited(session: Followed, now: float) -> bool:
    observation, report = session.observation, session.report
    if observation is None or report is None:
        return False
    process = report.process
    if process.liveness is Liveness.ALIVE or observation.evidence.questions:
        return True
    if process.liveness is Liveness.GONE or not observation.log.work_open:
        return False
    may_show_life = bool(report.open_calls) and now - report.active_at < _SILENT_COMMAND_AWAITED_FOR
    return report.state is not State.STALE_UNKNOWN or may_show_life
