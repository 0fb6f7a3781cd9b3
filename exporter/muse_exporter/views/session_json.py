"""Makes reports safe, and fills the JSON of `status --json` and `/api/sessions` from them."""

from collections.abc import Iterable

from muse_exporter.durations import format_instant
from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.alerts import Alert, one_of_each
from muse_exporter.model.decision import Decision
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.vocabulary import Liveness, Problem, TestCounts
from muse_exporter.views import local
from muse_exporter.views.cost import unpriced_models
from muse_exporter.views.session_schema import (
    AcknowledgementJson,
    AlertJson,
    BlockerJson,
    CheckInJson,
    CiJson,
    DecisionJson,
    MilestonesJson,
    OpenCallJson,
    ProblemJson,
    SessionJson,
    SessionsJson,
    StallJson,
    TestsJson,
    TokensJson,
)


def sessions_json(reports: Iterable[SessionReport], problems: Iterable[Problem]) -> SessionsJson:
    listed = [ProblemJson(*local.problem(problem)) for problem in problems]
    return SessionsJson(list(map(session_json, reports)), listed)


def session_json(raw: SessionReport) -> SessionJson:
    report = local.report(raw)
    stall, tokens = report.stall, report.tokens
    is_gone = report.process.liveness is Liveness.GONE
    return SessionJson(
        session_id=report.session_id,
        run_id=report.run_id,
        trace_id=report.trace_id,
        session_name=report.session_name,
        lane=report.lane,
        host=report.host,
        pid=report.pid,
        tmux_pane=report.tmux_pane,
        acknowledged=report.acknowledged,
        acknowledgement=_acknowledgement(report.acknowledgement),
        decisions=list(map(_decision, report.decisions)),
        before_first_start=report.is_history,
        alerts=_alerts(report.alerts),
        silenced_alerts=_alerts(report.silenced),
        workspace=report.workspace,
        branch=report.branch,
        base_sha=report.base_sha,
        head_sha=report.head_sha,
        pr=report.pr,
        ci=report.ci and CiJson(*report.ci),
        model=report.model,
        muse_version=report.muse_version,
        state=report.state,
        reason=report.reason,
        heartbeat=report.heartbeat,
        process=report.process.liveness,
        phase=report.phase,
        working_on=report.working_on,
        next_checkpoint=report.next_checkpoint,
        started_at=_instant(report.started_at),
        ended_at=_instant(report.ended_at),
        last_heartbeat_at=_instant(report.last_heartbeat_at),
        last_material_change_at=_instant(report.last_material_change_at),
        last_advance_at=_instant(report.last_advance_at),
        quota_resets_at=_instant(report.quota_resets_at),
        stall=stall and StallJson(stall.kind, format_instant(stall.since), stall.summary),
        tests=report.tests and _tests(report.tests),
        milestones=MilestonesJson(list(report.completed_milestones), list(report.remaining_milestones)),
        blockers=list(map(_blocker, report.blockers)),
        open_calls=[
            OpenCallJson(call.call_id, call.summary, format_instant(call.since), call.is_running and not is_gone)
            for call in report.open_calls
        ],
        tool_calls=report.tool_calls,
        tokens=TokensJson(tokens.input, tokens.output, tokens.cache_read, tokens.reasoning),
        cost_usd=report.cost.usd,
        unpriced_models=unpriced_models(report.cost),
        budget_usd=report.budget_usd,
        unconfirmed_effects=list(report.unconfirmed_effects),
        repeated_effects=list(report.repeated_effects),
        shares_workspace_with=list(report.shares_workspace_with),
    )


def _tests(tests: TestCounts) -> TestsJson:
    return TestsJson(
        passed=tests.passed,
        failed=tests.failed,
        skipped=tests.skipped,
        done=tests.done,
        total=tests.total,
        finished=tests.finished,
        unit=tests.unit,
        outdated=tests.outdated,
        failed_earlier=tests.failed_earlier,
        failing=list(tests.failing),
    )


def _acknowledgement(given: Acknowledgement | None) -> AcknowledgementJson | None:
    if given is None or not given.by_person:
        return None
    return AcknowledgementJson(given.by, format_instant(given.at), _instant(given.until), given.note)


def _decision(made: Decision) -> DecisionJson:
    return DecisionJson(
        format_instant(made.at), made.choice, made.by, made.way, made.subject, made.note, made.result_id
    )


def _alerts(alerts: Iterable[Alert]) -> list[AlertJson]:
    return [AlertJson(alert.name, alert.severity, format_instant(alert.since)) for alert in one_of_each(alerts)]


def _blocker(blocker: Blocker) -> BlockerJson:
    check_in = CheckInJson(*blocker.check_in.answers, blocker.check_in.before) if blocker.check_in else None
    since = format_instant(blocker.since)
    return BlockerJson(blocker.kind, since, blocker.summary, check_in, blocker.subagent, blocker.question_id)


def _instant(timestamp: float | None) -> str | None:
    return None if timestamp is None else format_instant(timestamp)
