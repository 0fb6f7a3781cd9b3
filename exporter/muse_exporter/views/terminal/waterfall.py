"""A run as a waterfall: one line a step, with a bar for when it ran."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from muse_exporter.durations import format_elapsed, format_instant
from muse_exporter.model.steps import Call, ModelCall, Run, Step, Wait, trace_id_of
from muse_exporter.model.vocabulary import Outcome, State
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.views import local, wording
from muse_exporter.views.terminal import output
from muse_exporter.views.timeline.waterfall import rows

_STYLES = {None: "blue", Outcome.OK: "green", Outcome.ERROR: "red", Outcome.UNKNOWN: "magenta"}
_OTHER_RUNS_SHOWN = 5
_TIME_WIDTH = 7


def waterfall(timeline: Timeline, run: Run, width: int, now: float) -> Iterator[RenderableType]:
    """A heading, the steps of `run`, and the ids of the session's other runs."""
    report = local.report(timeline.report)
    steps = [row._replace(step=local.step(row.step)) for row in rows(timeline.steps, run.run_id)]
    yield Text.assemble((report.session_name or report.session_id, "bold"), "  ", output.state(report))
    when = f"started {format_instant(run.started_at)}" if timeline.has_real_times else "this capture has no real times"
    yield Text(f"Run {timeline.runs.index(run) + 1} of {len(timeline.runs)}, trace {trace_id_of(run.run_id)}, {when}\n")

    # An open step's bar reaches the right edge. Its length would squash the rest after a day of silence.
    start = min(row.step.started_at for row in steps)
    end = now if report.state is State.RUNNING and run.run_id == timeline.report.run_id else 0
    end = max(end, *(row.step.ended_at or row.step.started_at for row in steps))
    names = [Text("  " * row.depth + wording.step_title(row.step)) for row in steps]
    bar_width = max(10, width // 5) if timeline.has_real_times else 0
    name_width = min(max(name.cell_len for name in names), max(20, width - bar_width - 38))
    for (step, _), name in zip(steps, names, strict=True):
        style = _STYLES.get(step.outcome, "yellow")
        name.truncate(name_width, overflow="ellipsis", pad=True)
        parts = [name, Text(_result(step), style)]
        if timeline.has_real_times:
            elapsed = format_elapsed((step.ended_at or now) - step.started_at)
            parts[1:1] = Text(_bar(step, start, end, bar_width), style), Text(elapsed.rjust(_TIME_WIDTH))
        line = Text("  ").join(parts)
        line.truncate(width, overflow="ellipsis")
        yield line
    if others := [other for other in timeline.runs if other is not run][-_OTHER_RUNS_SHOWN:]:
        listed = ", ".join(f"{trace_id_of(other.run_id)[:12]} ({other.outcome or 'open'})" for other in others)
        yield Text(f"\nOther runs, for --run: {listed}", "dim")


def _result(step: Step) -> str:
    notes = [str(step.outcome or "open")]
    match step:
        case Call():
            notes += [f"exit {step.exit_code}"] if step.exit_code else []
            notes += [str(step.tests)] if step.tests else []
            notes += ["background"] if step.background else []
        case Wait(decision=str() as decision):
            return f"{decision} by {step.decided_by}" if step.decided_by else decision
        case ModelCall(retries=[_, *_]):
            notes.append(wording.retries(step))
    return ", ".join(notes)


def _bar(step: Step, start: float, end: float, width: int) -> str:
    scale = width / max(end - start, 1e-6)
    first = min(int((step.started_at - start) * scale), width - 1)
    last = width if step.ended_at is None else round((step.ended_at - start) * scale)
    return (" " * first + ("░" if step.ended_at is None else "█") * max(1, last - first)).ljust(width)
