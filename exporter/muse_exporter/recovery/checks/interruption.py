"""Names what stopped the work, as far as the log and the process table show."""

from collections.abc import Iterable, Iterator

from muse_exporter.durations import format_instant
from muse_exporter.model.advice import Interruption, InterruptionKind, Survivor
from muse_exporter.model.effects import was_cut_off
from muse_exporter.model.report import SessionReport
from muse_exporter.model.tools import Action
from muse_exporter.model.vocabulary import Liveness, Outcome, State
from muse_exporter.probes.processes import CommandProcess, LoggedCommand
from muse_exporter.recovery.call_kinds import is_lost
from muse_exporter.recovery.checks.call_evidence import CallReview
from muse_exporter.recovery.workspace.activity import RUN_ON_TIME
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.views import local, safe
from muse_exporter.views.quoting import code
from muse_exporter.words import listing


def was_interrupted(report: SessionReport) -> bool:
    """Whether the latest run's work was cut off, given that nothing is at work any more."""
    return report.work_open or report.state in (State.INTERRUPTED, State.FAILED, State.CANCELLED)


def commands_that_may_run(timeline: Timeline) -> Iterator[LoggedCommand]:
    """Yields the commands that were lost or cut off, and those that left an outside effect running."""
    for call in timeline.calls:
        if call.action is not Action.SHELL or call.began_at is None:
            continue
        if is_lost(call) and (call.outcome is None or call.run_id == timeline.report.run_id):
            yield LoggedCommand.of(call, timeline.workspace_of(call))
        elif was_cut_off(call) or any(effect.unobserved for effect in call.effects):
            yield LoggedCommand.of(call, timeline.workspace_of(call), (call.ended_at or call.began_at) + RUN_ON_TIME)


def commands_at_work(timeline: Timeline, alive: Iterable[CommandProcess]) -> list[CommandProcess]:
    """Picks the live commands that are a reason to wait. With no work open, a dev server is none."""
    if timeline.report.work_open:
        return list(alive)
    calls = {call.call_id: call for call in timeline.calls}

    def is_work(process: CommandProcess) -> bool:
        call = calls.get(process.call_id or "")
        if call is None or call.command is None:
            return timeline.report.state is State.INTERRUPTED
        return not call.goes_on and (is_lost(call) or was_cut_off(call))

    return [process for process in alive if is_work(process)]


def name_interruption(timeline: Timeline, review: CallReview, alive: Iterable[CommandProcess]) -> Interruption:
    report = timeline.report
    summaries = {call.call_id: call.summary for call in review.calls}
    kind, summary = _kind_and_summary(timeline, review)
    live_commands = tuple(
        Survivor(pid, name, call_id, summaries.get(call_id or ""), format_instant(started_at), is_certain)
        for pid, name, call_id, started_at, is_certain in alive
    )
    return Interruption(
        kind=kind,
        summary=summary,
        process=report.process.liveness.value,
        pid=report.pid,
        tmux_pane=report.tmux_pane,
        live_commands=live_commands,
    )


def whereabouts(report: SessionReport) -> str:
    """Says where the process is, such as ` (pid 1842, tmux pane %3)`."""
    places = {"pid": report.pid, "tmux pane": report.tmux_pane}
    facts = [f"{what} {safe.line(str(value))}" for what, value in places.items() if value]
    return f" ({', '.join(facts)})" if facts else ""


def _kind_and_summary(timeline: Timeline, review: CallReview) -> tuple[InterruptionKind, str]:
    report = timeline.report
    began = [(call, evidence) for call, evidence in review.unfinished if call.began_at is not None]
    cut_off = [code(call.label) for call, evidence in began if not (evidence.happened or evidence.confirmed_by)]
    unconfirmed = f" {listing(cut_off)} began and never confirmed." if cut_off else ""
    if not was_interrupted(report):
        return InterruptionKind.NONE, f"Nothing was interrupted. {local.report(report).reason}"
    if report.is_job:
        return InterruptionKind.UNKNOWN, f"A job has no log to say what happened. {local.report(report).reason}"
    if report.is_alive_at_work:
        return InterruptionKind.PROCESS_ALIVE, f"Muse is alive{whereabouts(report)}: at most its terminal was lost."
    if report.state is State.FAILED:
        return InterruptionKind.MODEL_FAILED, _failure(timeline, review) + unconfirmed
    if report.state is State.CANCELLED:
        return InterruptionKind.CANCELLED, f"The run was cancelled.{unconfirmed}"
    run = timeline.latest_run
    has_unknown_verdict = run is not None and run.verdict is not None and run.outcome is Outcome.UNKNOWN
    if report.process.liveness is Liveness.GONE or (report.state is State.INTERRUPTED and not has_unknown_verdict):
        return InterruptionKind.PROCESS_GONE, f"Muse's process ended while work was open.{unconfirmed}"
    if cut_off:
        return InterruptionKind.TOOL_UNCONFIRMED, unconfirmed.strip()
    return InterruptionKind.UNKNOWN, f"The log does not say what happened. {local.report(report).reason}"


def _failure(timeline: Timeline, review: CallReview) -> str:
    reason = timeline.latest_run.reason if timeline.latest_run else None
    last = review.last_confirmed
    after = f" after {code(last.summary)} had run" if last else " before any tool ran"
    return f"The run failed{after}" + (f": {safe.line(reason).rstrip('.')}." if reason else ".")
