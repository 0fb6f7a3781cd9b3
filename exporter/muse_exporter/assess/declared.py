"""What a progress record declares: blockers for a session, or the whole state of a job that has no log."""

from dataclasses import replace
from typing import NamedTuple

from muse_exporter.assess.reasons import Reason, blocked_reason
from muse_exporter.assess.state import heartbeat_of, state_of_open_work
from muse_exporter.durations import format_age
from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.evidence import WakeGrace
from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.vocabulary import BlockerKind, Outcome, State
from muse_exporter.settings import Lane

_OPEN_STATES = (None, State.RUNNING, State.BLOCKED, State.STALE_UNKNOWN)


class Job(NamedTuple):
    """A session that is known only from its progress record."""

    job_id: str
    record: ProgressRecord
    lane: Lane
    host: str
    grace: WakeGrace | None
    acknowledgement: Acknowledgement | None


def declared_blockers(record: ProgressRecord, run_start: float = 0) -> tuple[Blocker, ...]:
    """A record outlives its run, but its blockers hold only until the next."""
    if (record.blockers_at or record.blocked_since or record.heartbeat_at) < run_start:
        return ()
    texts = record.blockers or (("No cause was given.",) if record.state is State.BLOCKED else ())
    since = max(record.blocked_since or record.heartbeat_at, run_start)
    stops = record.state is not State.RUNNING
    blocker = Blocker(BlockerKind.DECLARED, since, "", "declared", None, stops, is_dated=not record.was_found_blocked)
    return tuple(replace(blocker, summary=text) for text in texts)


def assess_job(job: Job, now: float) -> SessionReport:
    """The report without its alerts, which `fleet` adds."""
    record, blockers = job.record, declared_blockers(job.record)
    heartbeat_at, is_open = min(record.heartbeat_at, now), record.state in _OPEN_STATES
    heartbeat = heartbeat_of(heartbeat_at, job.lane, job.grace, now) if is_open else None
    state = record.state or State.RUNNING
    if state is State.RUNNING:
        state = state_of_open_work(heartbeat, blockers)
    age = format_age(now - heartbeat_at)
    if state is State.BLOCKED:
        reason = blocked_reason(blockers, now)
    elif state is State.STALE_UNKNOWN and record.state is not state:
        reason = Reason(f"No activity for {age}; the progress record has not been renewed.")
    else:
        reason = Reason(f"The progress record said {state} {age} ago.")
    return SessionReport(
        session_id=job.job_id,
        run_id=record.run_id or job.job_id,
        is_job=True,
        state=state,
        reason=reason.text,
        reason_quote=reason.quote,
        lane=job.lane.name,
        host=job.host,
        branch=record.branch,
        base_sha=record.base_sha,
        head_sha=record.head_sha,
        pr=record.pr,
        heartbeat=heartbeat,
        phase=record.phase if is_open else None,
        working_on=record.working_on if is_open else None,
        next_checkpoint=record.next_checkpoint,
        tests=record.tests,
        completed_milestones=record.completed_milestones,
        remaining_milestones=record.remaining_milestones,
        blockers=blockers,
        started_at=record.started_at,
        ended_at=None if is_open else heartbeat_at,
        last_heartbeat_at=heartbeat_at,
        last_material_change_at=record.material_change_at,
        last_test_advance_at=record.tests_at,
        active_at=heartbeat_at,
        tool_calls=dict.fromkeys((*map(str, Outcome), "open"), 0),
    )
