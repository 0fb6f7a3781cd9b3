"""Reports, steps and problems as the terminal, the pages and the API may show them.

Each function returns a copy whose text is redacted and cut. A copy is for showing: decide on the original.
"""

from dataclasses import replace

from msgspec import structs

from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.alerts import Alert
from muse_exporter.model.check_in import CheckIn
from muse_exporter.model.cost import Cost
from muse_exporter.model.decision import Decision
from muse_exporter.model.report import Blocker, OpenCall, SessionReport, Subagent
from muse_exporter.model.steps import Call, Run, Wait
from muse_exporter.model.tools import Arguments
from muse_exporter.model.vocabulary import Problem
from muse_exporter.views import safe
from muse_exporter.views.safe import optional
from muse_exporter.views.steps import LOCAL, AnyStep, safe_retry, safe_stall, safe_tests, without_free_text

_MAX_MILESTONES = 200


class ShownReport(SessionReport, frozen=True, kw_only=True):
    """A report whose every text is fit to show."""


def report(raw: SessionReport) -> ShownReport:
    """A session's report with every text made safe."""
    quote = safe.line(raw.reason_quote)
    shown = structs.replace(
        raw,
        session_id=safe.identifier(raw.session_id),
        run_id=optional(safe.identifier, raw.run_id),
        session_name=optional(safe.name, raw.session_name),
        reason=raw.reason.replace(raw.reason_quote, quote),
        reason_quote=quote,
        host=safe.name(raw.host),
        alerts=tuple(map(_alert, raw.alerts)),
        silenced=tuple(map(_alert, raw.silenced)),
        acknowledgement=raw.acknowledgement and _acknowledgement(raw.acknowledgement),
        decisions=tuple(map(decision, raw.decisions)),
        process=replace(raw.process, host=optional(safe.name, raw.process.host)),
        tmux_pane=optional(safe.name, raw.tmux_pane),
        model=optional(safe.name, raw.model),
        muse_version=optional(safe.name, raw.muse_version),
        workspace=optional(safe.message, raw.workspace),
        repo=optional(safe.name, raw.repo),
        branch=optional(safe.name, raw.branch),
        base_sha=optional(safe.name, raw.base_sha),
        head_sha=optional(safe.name, raw.head_sha),
        pr=optional(safe.line, raw.pr),
        ci=raw.ci and raw.ci._replace(sha=safe.name(raw.ci.sha), url=optional(safe.message, raw.ci.url)),
        phase=optional(safe.phase, raw.phase),
        working_on=optional(safe.line, raw.working_on),
        next_checkpoint=optional(safe.line, raw.next_checkpoint),
        stall=raw.stall and safe_stall(raw.stall, safe.name),
        tests=raw.tests and safe_tests(raw.tests, safe.line),
        earlier_failures=(),
        completed_milestones=tuple(map(safe.line, raw.completed_milestones[:_MAX_MILESTONES])),
        remaining_milestones=tuple(map(safe.line, raw.remaining_milestones[:_MAX_MILESTONES])),
        blockers=tuple(map(_blocker, raw.blockers)),
        open_calls=tuple(map(_open_call, raw.open_calls)),
        cost=Cost(raw.cost.usd, frozenset(map(safe.name, raw.cost.unpriced))),
        retry=raw.retry and safe_retry(raw.retry, safe.name),
        unconfirmed_effects=tuple(map(safe.name, raw.unconfirmed_effects)),
        repeated_effects=tuple(map(safe.name, raw.repeated_effects)),
        shares_workspace_with=tuple(map(safe.identifier, raw.shares_workspace_with)),
    )
    return ShownReport(**structs.asdict(shown))


def step(raw: AnyStep) -> AnyStep:
    """A step whose names, `label`, `summary` and `reason` are safe. A command or a question is whole."""
    shown = without_free_text(raw, LOCAL)
    if isinstance(shown, Call):
        shown.arguments = Arguments(command=safe.whole(raw.summary))
    elif isinstance(shown, Wait):
        shown.text = safe.whole(raw.summary)
    elif isinstance(shown, Run) and isinstance(raw, Run):
        shown.reason = optional(safe.whole, raw.reason)
    return shown


def decision(raw: Decision) -> Decision:
    """An entry of the record of decisions."""
    by, note, subject = optional(safe.line, raw.by), optional(safe.message, raw.note), optional(safe.line, raw.subject)
    run, call, result = (optional(safe.identifier, each) for each in (raw.run_id, raw.call_id, raw.result_id))
    return replace(raw, by=by, note=note, subject=subject, key=None, run_id=run, call_id=call, result_id=result)


def problem(raw: Problem) -> Problem:
    """A file or line that could not be read."""
    return Problem(safe.message(raw.path), raw.line, safe.message(raw.message))


def _alert(raw: Alert) -> Alert:
    return raw._replace(incident=safe.identifier(raw.incident))


def _acknowledgement(raw: Acknowledgement) -> Acknowledgement:
    incidents = raw.incidents and frozenset(map(safe.identifier, raw.incidents))
    return replace(raw, incidents=incidents, by=optional(safe.line, raw.by), note=optional(safe.message, raw.note))


def _blocker(raw: Blocker) -> Blocker:
    return replace(
        raw,
        summary=safe.whole(raw.summary),
        program=safe.name(raw.program),
        check_in=raw.check_in and CheckIn(*map(safe.whole, raw.check_in)),
        question_id=optional(safe.identifier, raw.question_id),
        subagent=raw.subagent and Subagent(safe.identifier(raw.subagent.id), safe.name(raw.subagent.role)),
    )


def _open_call(raw: OpenCall) -> OpenCall:
    return replace(
        raw, call_id=safe.identifier(raw.call_id), label=safe.name(raw.label), summary=safe.whole(raw.summary)
    )
