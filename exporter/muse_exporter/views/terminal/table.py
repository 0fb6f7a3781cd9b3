"""The table of `status`: one row a session, and under it the reason where that matters."""

import os
from collections.abc import Iterator
from itertools import compress

from rich.console import RenderableType
from rich.text import Text

from muse_exporter.durations import format_age
from muse_exporter.model.alerts import OVER_BUDGET
from muse_exporter.model.report import Blocker
from muse_exporter.model.vocabulary import State
from muse_exporter.sessions.reading import Overview
from muse_exporter.settings import Settings
from muse_exporter.views import cost, local, safe, wording
from muse_exporter.views.local import ShownReport
from muse_exporter.views.quoting import command_line
from muse_exporter.views.terminal import output
from muse_exporter.words import counted

_HEADINGS = ("SESSION", "STATE", "PHASE", "TESTS", "CI", "BEAT", "CHANGE", "COST", "REPO")
_MAX_CELL = 28
_MAX_BLOCKER = 400
_SHORT_ID = 12


def overview(listing: Overview, settings: Settings, width: int, now: float) -> Iterator[RenderableType]:
    """The table, or where sessions were looked for if there are none."""
    if listing.reports:
        yield from _rows(list(map(local.report, listing.reports)), width, now)
        if any(report.cost.usd is not None for report in listing.reports):
            is_partial = any(report.cost.is_partial for report in listing.reports)
            yield Text(f"Cost is {cost.ESTIMATE}{'; + marks one with unpriced models' if is_partial else ''}.", "dim")
    elif not listing.older_sessions:
        places = (f"{path}{'' if os.path.exists(path) else ' (which does not exist yet)'}" for path in settings.logs)
        yield Text(f"No sessions in {', '.join(places)}. Start Muse, pass --logs, or try `muse-exporter demo`.")
    if listing.older_sessions:
        older = counted(listing.older_sessions, "session")
        yield Text(f"{older} older than {format_age(settings.retain)} not shown; see --all.", "dim")


def _rows(reports: list[ShownReport], width: int, now: float) -> Iterator[RenderableType]:
    rows = [_cells(report, now) for report in reports]
    is_used = [any(column) for column in zip(*rows, strict=True)]
    headings = [Text(heading, "bold") for heading in _HEADINGS]
    lines = [list(compress(row, is_used)) for row in (headings, *rows)]
    widths = [max(cell.cell_len for cell in column) for column in zip(*lines, strict=True)]
    for cells, report in zip(lines, (None, *reports), strict=True):
        for cell, cell_width in zip(cells[:-1], widths, strict=False):
            cell.truncate(min(cell_width, _MAX_CELL), overflow="ellipsis", pad=True)
        line = Text("  ").join(cells)
        line.rstrip()
        line.truncate(width, overflow="ellipsis")
        yield line
        if report:
            yield from map(output.indented, _notes(report))


def _cells(report: ShownReport, now: float) -> list[Text]:
    def age(at: float | None) -> str:
        return "" if at is None else format_age(now - at)

    return [
        Text(report.session_name or wording.short_session_id(report.session_id, _SHORT_ID)),
        output.state(report) + Text(" ack" if report.acknowledged and not report.is_history else "", "dim"),
        Text(report.phase or ""),
        Text(str(report.tests or "")),
        Text(report.ci.state, "red" if report.ci.is_failing else "") if report.ci else Text(),
        Text(age(report.last_heartbeat_at), output.heartbeat_style(report)),
        Text(age(report.last_material_change_at)),
        Text(cost.figure(report.cost), "yellow" if report.is_over_budget else ""),
        Text(" @ ".join(filter(None, (report.repo, report.branch)))),
    ]


def _notes(report: ShownReport) -> Iterator[Text]:
    if report.state not in (State.COMPLETED, State.IDLE):
        history = " It is from before the exporter started." if report.acknowledged and report.is_history else ""
        yield Text(report.reason + history, "dim")
    if report.stall:
        yield Text(f"stalled: {report.stall.summary}", "yellow")
    if any(alert.kind is OVER_BUDGET for alert in report.alerts):
        yield Text(f"cost: {cost.session_cost(report)}", "yellow")
    if report.tests and report.tests.caveats and len(str(report.tests)) > _MAX_CELL:
        yield Text(f"tests: {report.tests}", "dim")
    for blocker in report.blockers:
        yield _blocker(blocker, report.session_name or report.session_id)


def _blocker(blocker: Blocker, session: str) -> Text:
    """One line on a blocker, which says where to read the rest if it leaves any out."""
    excerpt = safe.excerpt(wording.subject(blocker), _MAX_BLOCKER)
    text = Text(f"{wording.blocker_title(blocker)}: {excerpt}", "yellow")
    if blocker.check_in or excerpt.endswith("…"):
        text.append(f"\n`{command_line('muse-exporter', 'status', session)}` shows all of it.", "dim")
    return text
