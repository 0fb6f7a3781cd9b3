"""The sentence of evidence that goes with a state."""

from datetime import UTC, datetime
from typing import NamedTuple

from muse_exporter.assess.state import Situation, is_excused
from muse_exporter.durations import format_age
from muse_exporter.model.ci import is_pending
from muse_exporter.model.evidence import Evidence
from muse_exporter.model.report import Blocker
from muse_exporter.model.snapshot import LatestRun, Snapshot
from muse_exporter.model.vocabulary import BlockerKind, Heartbeat, Liveness, Outcome, State

_PROCESS = {
    Liveness.ALIVE: "the process is alive",
    Liveness.GONE: "the process is gone",
    Liveness.UNKNOWN: "the process cannot be seen",
}


class Reason(NamedTuple):
    """A sentence, or a clause of one."""

    text: str
    quote: str = ""
    """The part of it that comes from a log or a record, which `views` redacts and cuts by itself."""


def reason_for(state: State, situation: Situation, evidence: Evidence, heartbeat_at: float, now: float) -> Reason:
    log = situation.log
    if log.run is None:
        return Reason("The session has had no run.")
    match state:
        case State.INTERRUPTED:
            return _interruption(log, log.run, now)
        case State.FAILED | State.CANCELLED | State.COMPLETED:
            return _verdict(log, log.run, now)
        case State.BLOCKED:
            return blocked_reason(situation.blockers, now)
    silence = format_age(now - heartbeat_at)
    committed = _late_commit(evidence, heartbeat_at, now)
    if situation.process is Liveness.GONE:
        label = log.open_calls[0].label if log.open_calls else ""
        when = f"{silence} ago while `{label}` was open" if label else f"{silence} ago"
        sentence = f"The process is gone and the log has no verdict; the last activity was {when}{committed}."
        return Reason(sentence, label)
    if state is State.RUNNING and evidence.grace and is_excused(heartbeat_at, evidence.grace, now):
        woke, left = format_age(now - evidence.grace.woke_at), format_age(evidence.grace.until - now)
        return Reason(f"The host woke from sleep {woke} ago, so the run has {left} of grace to show a sign of life.")
    doing, quote = _doing(log, now)
    if situation.heartbeat is Heartbeat.CURRENT:
        return Reason(f"Active {silence} ago; {doing}.", quote)
    awaits_ci = is_pending(evidence.ci) and any(call.waits_for_ci for call in log.open_calls)
    awaited = " It waits for CI, which is still pending." if awaits_ci else ""
    return Reason(f"No activity for {silence}; {doing} and {_PROCESS[situation.process]}{committed}.{awaited}", quote)


def blocked_reason(blockers: tuple[Blocker, ...], now: float) -> Reason:
    blocker = next((blocker for blocker in blockers if blocker.stops_main_agent), blockers[0])
    waited = format_age(now - blocker.since)
    if blocker.kind is BlockerKind.APPROVAL:
        return Reason(f"Waiting {waited} for a person to approve `{blocker.program}`.", blocker.program)
    if blocker.kind is BlockerKind.QUESTION:
        return Reason(f"Waiting {waited} for a person to answer a {'check-in' if blocker.check_in else 'question'}.")
    return _with_cause(f"Declared blocked {waited} ago", blocker.summary)


def _with_cause(statement: str, cause: str | None) -> Reason:
    quote = (cause or "").strip().rstrip(".")
    return Reason(f"{statement}: {quote}." if quote else f"{statement}.", quote)


def _ago(log: Snapshot, at: float | None, now: float) -> str:
    return f" {format_age(now - at)} ago" if at is not None and log.has_real_times else ""


def _interruption(log: Snapshot, run: LatestRun, now: float) -> Reason:
    assert log.interruption is not None
    when = _ago(log, log.interruption.last_alive_at, now)
    if run.outcome is Outcome.UNKNOWN and run.verdict is not None:
        verdict = f"the verdict `{run.verdict}`, which is not known" if run.verdict else "no verdict"
        return Reason(f"The run ended{when} with {verdict}.", run.verdict or "")
    how = "was lost" if log.interruption.crashed else "exited"
    return Reason(f"The process {how}{when} while work was open, so the outcome is unknown.")


def _verdict(log: Snapshot, run: LatestRun, now: float) -> Reason:
    if log.spent_quota and (resets_at := log.spent_quota.resets_at) is not None:
        instant = f"{datetime.fromtimestamp(resets_at, UTC):%Y-%m-%d %H:%M} UTC"
        reset = f"it resets at {instant}, in {format_age(resets_at - now)}"
        quota = f"the quota is spent; {reset}" if resets_at > now else f"the quota was spent; it was reset at {instant}"
        return Reason(f"The log says that the run failed{_ago(log, run.ended_at, now)} because {quota}.")
    ended = {Outcome.OK: "completed", Outcome.ERROR: "failed"}.get(run.outcome or Outcome.UNKNOWN, "was cancelled")
    return _with_cause(f"The log says that the run {ended}{_ago(log, run.ended_at, now)}", run.reason)


def _doing(log: Snapshot, now: float) -> Reason:
    if running := [call for call in log.open_calls if call.is_running and call.is_work]:
        call = next((call for call in running if call.is_command), running[0])
        return Reason(f"`{call.label}` has been running for {format_age(now - call.since)}", call.label)
    if log.retry is not None:
        attempt = f"{log.retry.attempt} of {log.retry.max_attempts}" if log.retry.max_attempts else log.retry.attempt
        error = log.retry.error_kind
        return Reason(f"the model is being retried after attempt {attempt} ({error})", error)
    if log.is_waiting_for_model:
        return Reason("a request to the model is open")
    if waiting := [call for call in log.open_calls if call.is_work]:
        return Reason(f"`{waiting[0].label}` has not started yet", waiting[0].label)
    if log.open_workflows and not log.open_workers:
        return Reason("a workflow has not finished")
    if log.open_workers == 1:
        return Reason("a subagent has not reported")
    return Reason(f"{log.open_workers} subagents are at work" if log.open_workers else "no call is open")


def _late_commit(evidence: Evidence, heartbeat_at: float, now: float) -> str:
    committed_at = evidence.git.committed_at if evidence.git else None
    if committed_at is None or committed_at <= heartbeat_at:
        return ""
    return f"; silent, but committed {format_age(now - committed_at)} ago"
