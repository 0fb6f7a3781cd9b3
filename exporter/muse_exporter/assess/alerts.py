"""Says which run alerts hold. alert_rules/runs.py has the same conditions in PromQL, and a test compares the two."""

from collections.abc import Iterable, Iterator

from muse_exporter.assess import incidents
from muse_exporter.assess.declared import Job
from muse_exporter.assess.repeats import find_repeats
from muse_exporter.assess.session import Observation
from muse_exporter.assess.subject import Subject
from muse_exporter.model import alerts
from muse_exporter.model.alerts import Alert
from muse_exporter.model.effects import EffectAttempt
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import Heartbeat, Liveness, State
from muse_exporter.settings import Lane

_STATES_THAT_LEAVE_EFFECTS_IN_DOUBT = (State.STALE_UNKNOWN, State.FAILED, State.INTERRUPTED)
_MOST_SHARERS = 4
"""Each is an incident of its own. Without a limit, a crowded working tree would have one for every pair."""


def alerts_of(
    subject: Subject, report: SessionReport, now: float, elsewhere: Iterable[EffectAttempt] = ()
) -> list[Alert]:
    """Every alert whose condition holds now, before any delay or acknowledgement: one for each incident, gravest first.

    `elsewhere` has the attempts that were cut off in other sessions of the same working tree.
    """
    found = [
        *_of_silence(subject, report, now),
        *_of_ending(subject, report, now),
        *_of_blockers(report, subject.lane, now),
        *_of_pace(report, subject.lane, now),
    ]
    if report.is_over_budget:
        incident = incidents.named("budget", str(report.budget_usd))
        found.append(Alert(alerts.OVER_BUDGET, report.started_at or report.active_at, incident))
    if isinstance(subject, Observation):
        found += _of_side_effects(subject, report, elsewhere)
    return sorted(found, key=lambda alert: (alerts.GRAVEST_FIRST.index(alert.kind), alert.since))


def _of_silence(subject: Subject, report: SessionReport, now: float) -> Iterator[Alert]:
    lane, last_sign_at = subject.lane, report.last_sign_at
    if report.heartbeat is Heartbeat.HEARTBEAT_OVERDUE and report.state is not State.BLOCKED:
        yield Alert(alerts.HEARTBEAT_OVERDUE, last_sign_at + lane.overdue_after, incidents.silence(subject))
    if report.state is not State.STALE_UNKNOWN:
        return
    if report.process.liveness is Liveness.GONE:
        since, incident = last_sign_at, incidents.death(subject)
    elif isinstance(subject, Job) and subject.record.state is State.STALE_UNKNOWN:
        since, incident = last_sign_at, incidents.ending(subject, report.state)
    else:
        since, incident = last_sign_at + lane.stale_after, incidents.silence(subject)
    yield Alert(alerts.STALE_UNKNOWN, since, incident)
    if not _is_explained(report, lane, now):
        yield Alert(alerts.STALE_UNEXPLAINED, since, incident)


def _is_explained(report: SessionReport, lane: Lane, now: float) -> bool:
    """Whether a live command within its deadline, a later commit or a wait for pending CI explains a silence."""
    started_at, last_sign_at = report.command_started_at, report.last_heartbeat_at
    if report.process.liveness is Liveness.ALIVE and started_at and now - started_at < lane.command_deadline:
        return True
    return report.waits_for_ci or (last_sign_at is not None and (report.last_commit_at or 0) > last_sign_at)


def _of_ending(subject: Subject, report: SessionReport, now: float) -> Iterator[Alert]:
    ended_at = report.ended_at or report.last_sign_at
    if report.ci and report.has_left_ci_failing:
        yield Alert(alerts.CI_FAILED, ended_at, incidents.named("ci", report.ci.sha))
    if report.state is State.FAILED:
        yield Alert(alerts.FAILED, ended_at, incidents.ending(subject, report.state))
    elif report.state is State.INTERRUPTED:
        yield Alert(alerts.INTERRUPTED, report.active_at, incidents.ending(subject, report.state))
    elif report.state is State.COMPLETED and report.started_at is not None:
        was_long = ended_at - report.started_at >= alerts.LONG_RUN
        if was_long and now - ended_at < alerts.FINISHED_LASTS:
            yield Alert(alerts.FINISHED, ended_at, incidents.ending(subject, report.state))


def _of_blockers(report: SessionReport, lane: Lane, now: float) -> Iterator[Alert]:
    for blocker in report.blockers:
        incident, due_at = incidents.wait(blocker), blocker.since + lane.approval_deadline
        yield Alert(alerts.BLOCKED, blocker.since, incident)
        if now > due_at:
            yield Alert(alerts.BLOCKED_OVERDUE, due_at, incident)


def _of_pace(report: SessionReport, lane: Lane, now: float) -> Iterator[Alert]:
    if report.work_open and report.started_at is not None and now > report.started_at + lane.run_deadline:
        due_at = report.started_at + lane.run_deadline
        yield Alert(alerts.PAST_DEADLINE, due_at, incidents.named("deadline", report.started_at))
    if (retry := report.retry) and retry.error_kind == alerts.THROTTLED_ERROR:
        yield Alert(alerts.PROVIDER_THROTTLED, retry.since, incidents.named("throttling", retry.since))
    if stall := report.stall:
        yield Alert(alerts.STALLED, stall.since, incidents.named("stall", stall.since))
    changes = (report.started_at, report.last_material_change_at, report.last_test_advance_at, report.last_advance_at)
    changed_at = max(filter(None, changes), default=now)
    is_busy = report.state is State.RUNNING and report.heartbeat is Heartbeat.CURRENT
    is_explained = report.stall is not None or bool(report.blockers)
    if is_busy and not is_explained and now - changed_at > alerts.NO_CHANGE_AFTER:
        due_at = changed_at + alerts.NO_CHANGE_AFTER
        yield Alert(alerts.NO_MATERIAL_CHANGE, due_at, incidents.named("no-change", changed_at))


def _of_side_effects(
    observation: Observation, report: SessionReport, elsewhere: Iterable[EffectAttempt]
) -> Iterator[Alert]:
    log = observation.log
    if report.state in _STATES_THAT_LEAVE_EFFECTS_IN_DOUBT:
        for call_id in log.unconfirmed_effects:
            yield Alert(alerts.UNCONFIRMED_EFFECT, report.active_at, incidents.named("effect", call_id))
    for _, again in find_repeats(log.effects, elsewhere):
        yield Alert(alerts.REPEATED_EFFECT, again.began_at, incidents.named("repeat", again.call_id))
    for other in report.shares_workspace_with[:_MOST_SHARERS]:
        incident = incidents.named("sharing", f"{report.run_id}/{other}")
        yield Alert(alerts.WORKSPACE_SHARED, report.started_at or report.active_at, incident)
