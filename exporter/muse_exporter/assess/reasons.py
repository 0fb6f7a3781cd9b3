"""The sentence of evidence that goes with a state."""

from muse_exporter import privacy
from muse_exporter.assess.state import Situation, is_excused
from muse_exporter.durations import format_age
from muse_exporter.fold.snapshot import LatestRun, Snapshot
from muse_exporter.model.evidence import Evidence
from muse_exporter.model.report import Blocker
from muse_exporter.model.vocabulary import BlockerKind, Heartbeat, Liveness, State

_PROCESS = {
    Liveness.ALIVE: "the process is alive",
    Liveness.GONE: "the process is gone",
    Liveness.UNKNOWN: "the process cannot be seen",
}


def reason_for(state: State, situation: Situation, evidence: Evidence, heartbeat_at: float, now: float) -> str:
    log = situation.log
    if log.run is None:
        return "The session has had no run."
    match state:
        case State.INTERRUPTED:
            return _interruption(log, log.run, now)
        case State.FAILED | State.CANCELLED | State.COMPLETED:
            return _verdict(log, log.run, now)
        case State.BLOCKED:
            return blocked_reason(situation.blockers, now)
    silence, doing = format_age(now - heartbeat_at), _doing(log, now)
    committed = _late_commit(evidence, heartbeat_at, now)
    if situation.process is Liveness.GONE:
        cut_off = f" while `{log.open_calls[0].label}` was open" if log.open_calls else ""
        return (
            f"The process is gone and the log has no verdict; the last activity was {silence} ago{cut_off}{committed}."
        )
    if state is State.RUNNING and evidence.grace and is_excused(heartbeat_at, evidence.grace, now):
        woke, left = format_age(now - evidence.grace.woke_at), format_age(evidence.grace.until - now)
        return f"The host woke from sleep {woke} ago, so the run has {left} of grace to show a sign of life."
    if situation.heartbeat is Heartbeat.CURRENT:
        return f"Active {silence} ago; {doing}."
    return f"No activity for {silence}; {doing} and {_PROCESS[situation.process]}{committed}."


def blocked_reason(blockers: tuple[Blocker, ...], now: float) -> str:
    blocker = next((blocker for blocker in blockers if blocker.stops_main_agent), blockers[0])
    waited = format_age(now - blocker.since)
    if blocker.kind is BlockerKind.APPROVAL:
        return f"Waiting {waited} for a person to approve `{blocker.program}`."
    if blocker.kind is BlockerKind.QUESTION:
        return f"Waiting {waited} for a person to answer a {'check-in' if blocker.check_in else 'question'}."
    return f"Declared blocked {waited} ago: {privacy.for_display(blocker.summary).rstrip('.')}."


def _ago(log: Snapshot, at: float | None, now: float) -> str:
    return f" {format_age(now - at)} ago" if at is not None and log.has_real_times else ""


def _interruption(log: Snapshot, run: LatestRun, now: float) -> str:
    assert log.interruption is not None
    when = _ago(log, log.interruption.last_alive_at, now)
    if run.verdict not in (None, "completed", "failed", "cancelled"):
        verdict = f"the verdict `{privacy.name(run.verdict)}`, which is not known" if run.verdict else "no verdict"
        return f"The run ended{when} with {verdict}."
    how = "was lost" if log.interruption.crashed else "exited"
    return f"The process {how}{when} while work was open, so the outcome is unknown."


def _verdict(log: Snapshot, run: LatestRun, now: float) -> str:
    ended = "was cancelled" if run.verdict == "cancelled" else run.verdict
    cause = f": {run.reason.rstrip('.')}" if run.reason else ""
    return f"The log says that the run {ended}{_ago(log, run.ended_at, now)}{cause}."


def _doing(log: Snapshot, now: float) -> str:
    if running := [call for call in log.open_calls if call.is_running and call.is_work]:
        call = next((call for call in running if call.is_command), running[0])
        return f"`{call.label}` has been running for {format_age(now - call.since)}"
    if log.retry is not None:
        attempt = f"{log.retry.attempt} of {log.retry.max_attempts}" if log.retry.max_attempts else log.retry.attempt
        return f"the model is being retried after attempt {attempt} ({privacy.name(log.retry.error_kind)})"
    if log.is_waiting_for_model:
        return "a request to the model is open"
    if waiting := [call for call in log.open_calls if call.is_work]:
        return f"`{waiting[0].label}` has not started yet"
    if log.open_workers:
        return "a subagent has not reported" if log.open_workers == 1 else f"{log.open_workers} subagents are at work"
    return "no call is open"


def _late_commit(evidence: Evidence, heartbeat_at: float, now: float) -> str:
    committed_at = evidence.git.committed_at if evidence.git else None
    if committed_at is None or committed_at <= heartbeat_at:
        return ""
    return f"; silent, but committed {format_age(now - committed_at)} ago"
