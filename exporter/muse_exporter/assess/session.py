"""Joins a snapshot, the evidence and the time into the report that every output shows."""

from dataclasses import replace
from posixpath import basename, normpath
from typing import NamedTuple

from muse_exporter.assess.declared import declared_blockers
from muse_exporter.assess.open_work import with_lone_wake_up, with_shutdown, with_stop
from muse_exporter.assess.questions import asked_blockers
from muse_exporter.assess.reasons import reason_for
from muse_exporter.assess.repeats import repeated_programs
from muse_exporter.assess.stalls import Movement, find_stall, last_advance
from muse_exporter.assess.state import Situation, heartbeat_of, state_of
from muse_exporter.assess.test_results import earlier_failures, latest_tests
from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.decision import Choice, Decision
from muse_exporter.model.evidence import Evidence, GitEvidence
from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.report import SessionReport
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.steps import trace_id_of
from muse_exporter.model.vocabulary import Phase, State
from muse_exporter.settings import Lane

_NO_RECORD = ProgressRecord(heartbeat_at=0.0)
_NO_GIT = GitEvidence(root="")


class Observation(NamedTuple):
    """All that is known of one session. It is immutable, so any thread may assess it."""

    log: Snapshot
    evidence: Evidence
    lane: Lane
    host: str
    acknowledgement: Acknowledgement | None
    decisions: tuple[Decision, ...] = ()


def assess(observation: Observation, now: float) -> SessionReport:
    """The report without its alerts, which `fleet` adds."""
    log, evidence, lane, host, _, decisions = observation
    log = with_lone_wake_up(with_shutdown(log, evidence), lane, now)
    log = with_stop(log, evidence.process.supervision)
    record, git, run = evidence.progress or _NO_RECORD, evidence.git or _NO_GIT, log.run
    run_start = run.started_at if run else 0.0

    answered_at = {each.key: each.at for each in decisions if each.choice in (Choice.YES, Choice.NO)}
    # An answer sets the work going a moment before the log shows it, and the wait was no silence.
    resumed_at = answered_at.values() if log.work_open else ()
    last_heartbeat_at = _newest(now, last_heartbeat(log, evidence, now), *resumed_at)
    counted_from = last_heartbeat_at or log.active_at
    heartbeat = heartbeat_of(counted_from, lane, evidence.grace, now) if log.work_open else None
    declared = list(declared_blockers(record, run_start))
    for worker_record in evidence.worker_progress:
        declared += (replace(blocker, stops_main_agent=False) for blocker in declared_blockers(worker_record))
    asked = (each for each in asked_blockers(log, evidence) if each.question_id not in answered_at)
    blockers = tuple(sorted(dict.fromkeys((*log.blockers, *declared, *asked)), key=lambda blocker: blocker.since))
    situation = Situation(log, heartbeat, evidence.process.liveness, blockers)
    state = state_of(situation)
    reason = reason_for(state, situation, evidence, counted_from, now)

    committed_at = git.committed_at if (git.committed_at or 0) >= int(log.opened_at) else None
    tests, tests_at = latest_tests(log, evidence)
    movement = Movement(log, evidence, lane, tests_at, now)
    todos = log.todos if log.todos and (log.todos.completed or log.todos.remaining) else None
    is_record_newer = log.head is None or record.heartbeat_at > log.head[0]
    return SessionReport(
        session_id=log.session_id,
        run_id=run.run_id if run else None,
        trace_id=run and trace_id_of(run.run_id),
        session_name=log.name,
        state=state,
        reason=reason.text,
        reason_quote=reason.quote,
        lane=lane.name,
        host=evidence.process.host or host,
        process=evidence.process,
        pid=evidence.process.pid or log.pid,
        tmux_pane=log.tmux_pane,
        model=log.model,
        muse_version=log.muse_version,
        workspace=log.workspace,
        repo=log.workspace and basename(normpath(git.root or log.workspace)),
        branch=_first(git.branch, log.branch, record.branch),
        base_sha=record.base_sha or log.base_sha,
        head_sha=_first(git.head_sha, record.head_sha if is_record_newer else None, log.head and log.head[1]),
        pr=record.pr or log.pr,
        ci=evidence.ci,
        heartbeat=heartbeat,
        phase=_phase(log, record) if log.work_open else None,
        working_on=_working_on(log, record, run_start) if log.work_open else None,
        next_checkpoint=record.next_checkpoint or _first(log.declaration and log.declaration.next_work),
        stall=find_stall(movement, waits_for_person=bool(blockers)) if state is State.RUNNING else None,
        tests=tests,
        earlier_failures=earlier_failures(log),
        completed_milestones=todos.completed if todos else record.completed_milestones,
        remaining_milestones=todos.remaining if todos else record.remaining_milestones,
        blockers=blockers,
        decisions=decisions,
        started_at=run.started_at if run and log.has_real_times else None,
        ended_at=max(run.ended_at, log.heartbeat_at or 0) if run and run.ended_at and not log.work_open else None,
        last_heartbeat_at=last_heartbeat_at,
        last_material_change_at=_newest(now, log.material_change_at, record.material_change_at, committed_at),
        last_advance_at=last_advance(movement),
        last_test_advance_at=tests_at,
        last_commit_at=_newest(now, committed_at),
        active_at=max(log.active_at, last_heartbeat_at or 0),
        open_calls=log.open_calls,
        tool_calls=log.tool_calls,
        tokens=log.tokens,
        cost=log.cost,
        budget_usd=lane.budget_usd,
        retry=log.retry,
        quota_resets_at=log.spent_quota.resets_at if log.spent_quota else None,
        ends_with_question=log.ends_with_question,
        unconfirmed_effects=tuple(log.unconfirmed_effects.values()),
        repeated_effects=repeated_programs(log.effects),
    )


def last_heartbeat(log: Snapshot, evidence: Evidence, now: float) -> float | None:
    beats = (record.heartbeat_at for record in evidence.records if log.work_open)
    return _newest(now, log.heartbeat_at, evidence.output.written_at, evidence.process.cpu_active_at, *beats)


def _newest(now: float, *times: float | None) -> float | None:
    return max((min(at, now) for at in times if at), default=None)


def _first(*values: str | None) -> str | None:
    return next((value for value in values if value), None)


def _phase(log: Snapshot, record: ProgressRecord) -> str | None:
    latest_step_at = max(log.last_call_at, log.run.started_at if log.run else 0)
    if record.phase and (record.phase_at or record.heartbeat_at) >= latest_step_at:
        return record.phase
    return Phase.TESTING if log.is_testing else log.phase


def _working_on(log: Snapshot, record: ProgressRecord, run_start: float) -> str | None:
    declarations = [(log.declaration.at, log.declaration.current_work)] if log.declaration else []
    declarations.append((record.phase_at or record.heartbeat_at, record.working_on))
    declared = max(((at, text) for at, text in declarations if text and at >= run_start), default=None)
    open_call = next((call.summary for call in reversed(log.open_calls) if call.is_work), None)
    return _first(declared and declared[1], log.todos.in_progress if log.todos else None, open_call)
