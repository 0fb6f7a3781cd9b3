"""Names what stopped the work, as far as the log and the process table show."""

from collections.abc import Iterable

from muse_exporter import privacy
from muse_exporter.durations import format_instant
from muse_exporter.model.advice import Interruption, InterruptionKind, Survivor
from muse_exporter.model.effects import was_cut_off
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import Liveness, State
from muse_exporter.probes.processes import CommandProcess
from muse_exporter.recovery.checks.call_evidence import Ladder, is_lost
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.views.quoting import code, listing


def was_interrupted(report: SessionReport) -> bool:
    """If nothing is at work any more, the latest run's work was cut off."""
    return report.work_open or report.state in (State.INTERRUPTED, State.FAILED, State.CANCELLED)


def commands_at_work(timeline: Timeline, alive: Iterable[CommandProcess]) -> list[CommandProcess]:
    """A resume can write off a command that runs on. With no work open, a dev server is no reason to wait."""
    if timeline.report.work_open:
        return list(alive)
    calls = {call.call_id: call for call in timeline.calls}

    def is_work(process: CommandProcess) -> bool:
        call = calls.get(process.call_id or "")
        if call is None or call.command is None:
            return timeline.report.state is State.INTERRUPTED
        is_finite = call.command.ends_by_itself or not (call.background or call.command.serves)
        return is_finite and (is_lost(call) or was_cut_off(call))

    return [process for process in alive if is_work(process)]


def name_interruption(timeline: Timeline, ladder: Ladder, alive: Iterable[CommandProcess]) -> Interruption:
    report = timeline.report
    summaries = {call.call_id: call.summary for call in ladder.calls}
    kind, summary = _kind_and_summary(timeline, ladder)
    return Interruption(
        kind=kind,
        summary=summary,
        process=report.process.liveness.value,
        pid=report.pid,
        tmux_pane=report.tmux_pane,
        live_commands=tuple(
            Survivor(
                process.pid,
                privacy.name(process.name),
                process.call_id and privacy.name(process.call_id),
                summaries.get(process.call_id or ""),
                format_instant(process.started_at),
            )
            for process in alive
        ),
    )


def whereabouts(report: SessionReport) -> str:
    """Such as ` (pid 1842, tmux pane %3)`."""
    facts = [f"{what} {value}" for what, value in (("pid", report.pid), ("tmux pane", report.tmux_pane)) if value]
    return f" ({', '.join(facts)})" if facts else ""


def _kind_and_summary(timeline: Timeline, ladder: Ladder) -> tuple[InterruptionKind, str]:
    report = timeline.report
    liveness = report.process.liveness
    cut_off = [code(call.label) for call, _ in ladder.unfinished if call.began_at is not None]
    unconfirmed = f" {listing(cut_off)} began and never confirmed." if cut_off else ""
    if not was_interrupted(report):
        return InterruptionKind.NONE, f"Nothing was interrupted. {report.reason}"
    if report.work_open and liveness is Liveness.ALIVE:
        return InterruptionKind.PROCESS_ALIVE, f"Muse is alive{whereabouts(report)}: at most its terminal was lost."
    if report.state is State.FAILED:
        return InterruptionKind.MODEL_FAILED, _failure(timeline, ladder) + unconfirmed
    if report.state is State.CANCELLED:
        return InterruptionKind.CANCELLED, f"The run was cancelled.{unconfirmed}"
    has_unknown_verdict = bool(timeline.runs) and timeline.runs[-1].verdict not in (None, "completed", "cancelled")
    if liveness is Liveness.GONE or (report.state is State.INTERRUPTED and not has_unknown_verdict):
        return InterruptionKind.PROCESS_GONE, f"Muse's process ended while work was open.{unconfirmed}"
    if cut_off:
        return InterruptionKind.TOOL_UNCONFIRMED, unconfirmed.strip()
    return InterruptionKind.UNKNOWN, f"The log does not say what happened. {report.reason}"


def _failure(timeline: Timeline, ladder: Ladder) -> str:
    reason = timeline.runs[-1].reason if timeline.runs else None
    last = ladder.last_confirmed
    after = f" after {code(privacy.for_display(last.summary, 60))} had run" if last else " before any tool ran"
    return f"The run failed{after}" + (f": {privacy.for_display(reason).rstrip('.')}." if reason else ".")
