"""A report in the terminal: a few lines for each session, or every entry of one."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from muse_exporter.durations import format_age
from muse_exporter.model.account import Account, Part, Period
from muse_exporter.model.report import SessionReport
from muse_exporter.views.cost import cost_text
from muse_exporter.views.period import overview
from muse_exporter.views.period.sections import sections, standing, waits_for
from muse_exporter.views.period.shown import for_this_machine
from muse_exporter.views.terminal import output

_BAR_WIDTH = 24
_LOOKS = {  # each has its own character, for a terminal without colour
    Part.MODEL: ("█", "blue"),
    Part.TOOLS: ("▓", "green"),
    Part.WAITING: ("▒", "yellow"),
    Part.SILENT: ("░", "magenta"),
    Part.IDLE: ("·", "dim"),
}


def period_report(raw: Period, *, in_full: bool) -> Iterator[RenderableType]:
    """What needs a person, each session, and then the totals, unless it is about one session `in_full`."""
    period = for_this_machine(raw)
    if period.accounts:
        yield Text(f"Report from {overview.range_of(period)}", "bold")
    yield Text(overview.headline(period))
    if period.needs_person:
        yield Text("\nNeeds you", "bold underline")
        yield output.labelled(
            (_heading(report), "\n".join(waits_for(report, period.until))) for report in period.needs_person
        )
    for account in period.accounts:
        yield from _session(account, period.until, in_full=in_full)
    if period.accounts and not in_full:
        yield _table(*overview.totals_table(period))
    if period.approvals:
        yield _table(*overview.approvals_table(period))
    if period.total.spending.cost.usd is not None:
        yield Text(f"\n{overview.COST_NOTE}", "dim")


def _heading(report: SessionReport) -> Text:
    return Text.assemble((overview.title(report), "bold"), " ", output.state(report))


def _session(account: Account, now: float, *, in_full: bool) -> Iterator[RenderableType]:
    report, wall = account.report, account.span and format_age(account.span[1] - account.span[0])
    facts = " · ".join(filter(None, (overview.place(report), wall, cost_text(account.spending.cost))))
    yield Text.assemble("\n", _heading(report), "  ", (facts, "dim"))
    table = output.labelled((), style="dim")
    if not report.needs_person:
        table.add_row("State", Text(report.reason))
    if left := standing(report):
        table.add_row("Left", Text("; ".join(left), "yellow"))
    if parts := overview.times(account.seconds):
        legend = (Text.assemble((_LOOKS[part][0], _LOOKS[part][1]), f" {words}") for part, words in parts.items())
        table.add_row("Time", Text("  ").join((_bar(account.seconds), *legend)))
    for section in sections(account, now):
        lines = (Text(f"{lead} {text}".strip(), "yellow" if is_bad else "") for lead, text, is_bad in section.lines)
        gist = Text(section.gist, no_wrap=True, overflow="ellipsis")
        if shown := Text("\n").join(lines) if in_full else gist:
            table.add_row(section.title, shown)
    table.columns[0].min_width = len("Decisions")
    yield output.indented(table)


def _bar(seconds: dict[Part, float]) -> Text:
    whole = sum(seconds.values())
    edges = (round(_BAR_WIDTH * each / whole) for each in accumulate(seconds.values(), initial=0))
    cells = zip(seconds, pairwise(edges), strict=True)
    return Text.assemble(*((_LOOKS[part][0] * (end - start), _LOOKS[part][1]) for part, (start, end) in cells))


def _table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> RenderableType:
    table = Table(*(Column(name, overflow="fold") for name in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    return Padding(table, (1, 0, 0, 0), expand=False)
