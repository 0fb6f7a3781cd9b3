"""A report's range, times and totals in words. What is passed in has been made safe."""

from datetime import datetime

from muse_exporter.durations import format_age
from muse_exporter.model.account import Part, Period, Spending, Total
from muse_exporter.model.report import SessionReport
from muse_exporter.views.cost import ESTIMATE, cost_text
from muse_exporter.views.markdown import code
from muse_exporter.views.wording import short_session_id
from muse_exporter.words import counted

PART_NAMES = {
    Part.MODEL: "model",
    Part.TOOLS: "tools",
    Part.WAITING: "waiting for you",
    Part.SILENT: "silent",
    Part.IDLE: "idle",
}
COST_NOTE = f"Cost is {ESTIMATE}."
APPROVALS_HEADER = ("Approval", "Waited", "Asked", "Approved", "Denied", "")
_SHOWN_APPROVALS = 5

Table = tuple[tuple[str, ...], list[tuple[str, ...]]]


def title(report: SessionReport) -> str:
    return report.session_name or short_session_id(report.session_id)


def place(report: SessionReport) -> str:
    return " · ".join(filter(None, (report.repo, report.branch)))


def range_of(period: Period) -> str:
    since, until = (datetime.fromtimestamp(at or 0).astimezone() for at in (period.since, period.until))
    start = "the session's start" if period.since is None else f"{since:%a %b %d %H:%M}"
    return f"{start} to {until:%a %b %d %H:%M %Z}"


def headline(period: Period) -> str:
    """The whole range in one line."""
    if not period.accounts:
        return f"No session was active from {range_of(period)}."
    accounts, waiting = period.accounts, len(period.needs_person)
    counts = (
        counted(len(accounts), "session"),
        f"{waiting or 'none'} need{'s' if waiting < 2 else ''} you",
        counted(sum(len(each.commits) for each in accounts), "commit"),
        cost_text(period.total.spending.cost),
    )
    return " · ".join(filter(None, counts))


def times(seconds: dict[Part, float]) -> dict[Part, str]:
    """The parts that took a second or more."""
    return {part: f"{PART_NAMES[part]} {format_age(each)}" for part, each in seconds.items() if each >= 1}


def tokens(spending: Spending) -> str:
    """Input and output together, such as `1.2M`."""
    amount = spending.tokens.input + spending.tokens.output
    return f"{amount / 1e6:.1f}M" if amount >= 1e6 else f"{amount / 1e3:.1f}k" if amount >= 1e3 else str(amount)


def totals_table(period: Period) -> Table:
    """All sessions, then each repository, lane and model."""
    rows = [_total_row("all", "", period.total)]
    for kind, totals in period.groups.items():
        rows += (_total_row("" if place else kind, *each) for place, each in enumerate(totals.items()))
    return ("By", "Name", "Sessions", "Model", "Tools", "Waiting", "Silent", "Tokens", "Cost"), rows


def _total_row(kind: str, name: str, total: Total) -> tuple[str, ...]:
    spent = (format_age(total.seconds[part]) if total.seconds else "" for part in Part if part is not Part.IDLE)
    return kind, name, str(total.sessions), *spent, tokens(total.spending), cost_text(total.spending.cost) or ""


def approvals_table(period: Period) -> Table:
    """The approvals that cost the most waiting. One that was approved and never denied may deserve a standing rule."""
    rows: list[tuple[str, ...]] = []
    for program, seconds, asked, approved, denied in period.approvals[:_SHOWN_APPROVALS]:
        advice = "candidate for a standing rule" if approved and not denied else ""
        rows.append((code(program), format_age(seconds), *(f"{each:d}" for each in (asked, approved, denied)), advice))
    return APPROVALS_HEADER, rows
