"""One session's full progress record."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from muse_exporter.durations import format_age, format_instant
from muse_exporter.model.question import answer_command
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.vocabulary import Liveness
from muse_exporter.views import local, wording
from muse_exporter.views.cost import session_cost
from muse_exporter.views.local import ShownReport
from muse_exporter.views.terminal import output

Entry = tuple[str, Text | str | None]


def progress_record(raw: SessionReport, now: float) -> RenderableType:
    """A two-column table of all that is known, without the empty entries."""
    report = local.report(raw)
    rows: list[tuple[str, Text | str]] = []
    for section in (_standing(report, now), _work(report, now), _place(report), _totals(report)):
        if entries := [(label, value) for label, value in section if value]:
            rows += (("", ""), *entries)
    return output.labelled(rows[1:], style="bold")


def _standing(report: ShownReport, now: float) -> Iterator[Entry]:
    def moment(at: float | None) -> str | None:
        return None if at is None else f"{output.ago(at, now)} ({format_instant(at)})"

    yield "State", output.state(report) + Text(f" ({wording.why_quiet(report)})" if report.acknowledged else "")
    yield "Reason", report.reason
    yield "Alerts", _joined(*dict.fromkeys(alert.name for alert in report.alerts))
    if (given := report.acknowledgement) and given.by_person:
        until = given.until and f"until {format_instant(given.until)}"
        seen = _joined(given.by and f"by {given.by}", output.ago(given.at, now), until or None)
        yield "Acknowledged", f"{seen}: {given.note}" if given.note else seen
    yield "Stalled", report.stall and Text(f"{report.stall.kind}: {report.stall.summary}", "yellow")
    yield "Phase", report.phase
    yield "Started", moment(report.started_at)
    yield "Last heartbeat", _joined(moment(report.last_heartbeat_at), report.heartbeat)
    yield "Last material change", moment(report.last_material_change_at) or "none"
    pane = report.tmux_pane and f"tmux pane {report.tmux_pane}"
    yield "Process", _joined(report.process.liveness, f"pid {report.pid}" if report.pid else None, pane)


def _work(report: ShownReport, now: float) -> Iterator[Entry]:
    for blocker in report.blockers:
        yield "Blocker", _blocker(blocker, now)
        if blocker.question_id:
            yield "Answer with", answer_command(report.session_id, blocker.question_id)
    is_gone = report.process.liveness is Liveness.GONE
    yield "Last worked on" if is_gone else "Working on", report.working_on
    if tests := report.tests:
        yield "Tests", wording.test_summary(tests)
        yield "Failing", "\n".join(wording.failing_tests(tests))
    ago = " ago" if is_gone else ""
    calls = (f"{call.summary} ({format_age(now - call.since)}{ago})" for call in report.open_calls)
    yield "Left open" if is_gone else "Open calls", "\n".join(calls)
    yield "Completed", "\n".join(f"- {text}" for text in report.completed_milestones)
    yield "Remaining", "\n".join(f"- {text}" for text in report.remaining_milestones)
    yield "Next checkpoint", report.next_checkpoint
    yield "Unconfirmed effects", _joined(*report.unconfirmed_effects)
    yield "Repeated effects", _joined(*report.repeated_effects)


def _blocker(blocker: Blocker, now: float) -> Text:
    heading = f"{wording.blocker_title(blocker)} for {format_age(now - blocker.since)}"
    parts = [Text(f"{heading}: {wording.asked(blocker)}", "yellow")]
    if check_in := blocker.check_in:
        answers = (Text.assemble((f"{label}: ", "bold"), answer) for label, answer in wording.check_in_lines(blocker))
        parts += [Text(check_in.before), *answers, Text(check_in.choices)]
    return Text("\n").join(filter(None, parts))


def _place(report: ShownReport) -> Iterator[Entry]:
    yield "Session", _joined(report.session_id, report.session_name)
    yield "Run ID", report.run_id
    yield "Trace ID", report.trace_id
    yield "Host", f"{report.host}, lane {report.lane}"
    yield "Workspace", report.workspace
    yield "Shared with", _joined(*report.shares_workspace_with)
    yield "Branch", report.branch
    yield "Base SHA", report.base_sha
    yield "Head SHA", report.head_sha
    yield "PR", report.pr
    yield "CI", report.ci and _joined(str(report.ci), report.ci.url)


def _totals(report: ShownReport) -> Iterator[Entry]:
    tokens = report.tokens
    yield "Model", _joined(report.model, report.muse_version and f"Muse {report.muse_version}")
    yield "Tool calls", _joined(*(f"{count} {outcome}" for outcome, count in report.tool_calls.items() if count))
    if tokens.input or tokens.output:
        read = f"{tokens.input:,} in ({tokens.cache_read:,} cached)"
        yield "Tokens", f"{read}, {tokens.output:,} out ({tokens.reasoning:,} reasoning)"
    yield "Cost", session_cost(report)


def _joined(*parts: str | None) -> str:
    return ", ".join(part for part in parts if part)
