"""A report as Markdown. It is made to be pasted elsewhere, so it holds only what may leave the machine."""

from collections.abc import Iterable, Iterator

from muse_exporter.durations import format_age, format_instant
from muse_exporter.model.account import Account, Period
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import State
from muse_exporter.views import markdown
from muse_exporter.views.cost import estimate_text
from muse_exporter.views.markdown import code, text
from muse_exporter.views.outbound import Outbound
from muse_exporter.views.period import overview
from muse_exporter.views.period.sections import sections, standing, waits_for
from muse_exporter.views.period.shown import for_elsewhere
from muse_exporter.views.wording import check_in_lines

_STOPPED = (State.STALE_UNKNOWN, State.INTERRUPTED, State.FAILED, State.CANCELLED)


def period_markdown(raw: Period, outbound: Outbound, *, as_checkpoint: bool = False) -> str:
    """A checkpoint is the report on one session, with what another person or agent needs to resume it."""
    period = for_elsewhere(raw, outbound)
    blocks = list(_checkpoint(period) if as_checkpoint and period.accounts else _report(period))
    if period.problems:
        blocks += "## Could not be read", _items(f"{code(each.path)} {each.message}" for each in period.problems)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _report(period: Period) -> Iterator[str]:
    yield f"# Report from {overview.range_of(period)}"
    yield text(overview.headline(period))
    if period.needs_person:
        yield "## Needs you"
        yield _items(
            f"{code(overview.title(report))} {report.state}: {' '.join(waits_for(report, period.until))}"
            for report in period.needs_person
        )
    for account in period.accounts:
        report = account.report
        yield f"## {text(overview.title(report))}: {report.state}"
        yield _items((overview.place(report), report.reason, *standing(report), _time(account), _spent(account)))
        yield from _sections(account, period.until)
    if period.accounts:
        yield from ("## Totals", markdown.table(*overview.totals_table(period)), overview.COST_NOTE)
    if period.approvals:
        yield from ("## Approvals that cost the most waiting", markdown.table(*overview.approvals_table(period)))


def _checkpoint(period: Period) -> Iterator[str]:
    (account,), now = period.accounts, period.until
    report = account.report
    facts = {
        "Session": code(report.session_id),
        "Written": format_instant(now),
        "Range": overview.range_of(period),
        "Repository": overview.place(report),
        "Base commit": code(report.base_sha or "") or "unknown",
        "Head commit": code(report.head_sha or "") or "unknown",
        "Pull request": report.pr,
        "CI": report.ci and str(report.ci),
        "Muse": report.muse_version or "unknown",
        "Model": ", ".join(account.by_model) or report.model or "unknown",
    }
    yield f"# Checkpoint of {text(overview.title(report))}: {report.state}"
    yield text(report.reason)
    yield _items((*(f"{name}: {value}" for name, value in facts.items() if value), _time(account), _spent(account)))
    yield from ("## Next step", text(_next_step(report)))
    yield from ("## Open risks", _items(_risks(account, now)) or "None that the log shows.")
    for blocker in (each for each in report.blockers if each.check_in):
        yield from ("## Check-in", _items(": ".join(pair) for pair in check_in_lines(blocker)))
    if any(report.completed_milestones + report.remaining_milestones):
        done = (f"- [x] {text(each)}" for each in report.completed_milestones)
        yield from ("## Milestones", "\n".join((*done, *(f"- [ ] {text(x)}" for x in report.remaining_milestones))))
    yield "## What it did"
    yield from list(_sections(account, now)) or ["Nothing that changed a file, ran a test or reached outside."]


def _risks(account: Account, now: float) -> Iterator[str]:
    report = account.report
    yield from (*waits_for(report, now)[1:], *standing(report))
    if account.files_changed and not account.test_results and report.tests is None:
        yield "No test was run on the changes."
    if report.state in _STOPPED:
        yield "The work stopped before its end, so the workspace may hold changes that are half made."
    yield from (f"Session {code(other)} writes to the same workspace." for other in report.shares_workspace_with)


def _next_step(report: SessionReport) -> str:
    if report.is_job and report.state in _STOPPED:
        return f"Read the job's own output on {report.host} before you run it again."
    if report.state in _STOPPED or report.unconfirmed_effects or report.repeated_effects:
        return f"Run {code(f'muse-exporter recover {report.session_id}')} on {report.host} before you resume."
    if report.blockers:
        return f"Settle the {report.blockers[0].kind} that it waits for."
    if planned := report.next_checkpoint or next(iter(report.remaining_milestones), None):
        return planned
    if report.tests and (report.tests.failed or report.tests.caveats):
        return "Run the tests again, and fix those that fail."
    if report.state is State.RUNNING:
        return "Let it go on: it is still at work."
    return "Go on with the milestones that are left." if report.remaining_milestones else "Review the work."


def _time(account: Account) -> str:
    if account.span is None:
        return "Time: unknown"
    parts = ", ".join(overview.times(account.seconds).values())
    return f"Time: {format_age(account.span[1] - account.span[0])}" + (f" ({parts})" if parts else "")


def _spent(account: Account) -> str:
    cost = estimate_text(account.spending.cost)
    return f"Cost: {cost}, for {overview.tokens(account.spending)} tokens" if cost else ""


def _sections(account: Account, now: float) -> Iterator[str]:
    for section in sections(account, now):
        yield f"### {section.title}"
        yield _items(f"{line.lead} {line.text}" for line in section.lines)


def _items(lines: Iterable[str]) -> str:
    return "\n".join(f"- {text(line)}" for line in lines if line)
