"""Panels and columns that appear on more than one board."""

from dashboards.parts import links
from dashboards.parts.board import Panel
from dashboards.parts.colours import UNKNOWN
from dashboards.parts.panels import Size, number
from dashboards.parts.tables import Column, Number, Text, table
from dashboards.queries.exporters import IS_REPORTING, KNOWN, SILENT, TARGET, on_hosts, or_zero
from dashboards.queries.promql import first_of

NEEDS_CONTENT = "Text beyond a program's name is exported only under `--content redacted`."

SESSION_NAME = Text("Session", "name", link=links.RUN_BOARD, width=170)
HOST = Text("Host", "host", width=110)
LANE = Text("Lane", "lane", width=100)
PAGE = Text("Page", "page", link=links.SESSION_PAGE, width=65)
TRACE = Text("Trace", "trace", link=links.TRACE, width=65)

CHECK_IN = [
    Text(title, label, wrapped=True)
    for label, title in {
        "summary": "Asks",
        "about_to": "About to",
        "why": "Why",
        "considered": "Considered",
        "if_no": "If no",
    }.items()
]

_EVIDENCE = {"store": "Logs", "process": "Processes", "workspace": "Workspaces", "git": "Git"}


def silent_exporters() -> Panel:
    return number(
        "Hosts silent",
        "Exporters that are scraped or were seen in the last day, and do not report now. Their sessions are missing "
        "from every table and count here, whatever state they are in.",
        f"count({SILENT}) or 0 * count({KNOWN})",
        colour=UNKNOWN,
    )


def blind_exporters() -> Panel:
    blind = on_hosts("muse_exporter_evidence_visible == 0")
    return number(
        "Hosts partly blind",
        "Exporters that cannot see one kind of evidence, as in a container. *What each exporter can see* says which.",
        or_zero(f"count(group by ({TARGET}) ({blind}))"),
        colour="yellow",
    )


def visibility(size: Size) -> Panel:
    evidence: list[Column] = [
        Number(
            title,
            on_hosts(f'muse_exporter_evidence_visible{{kind="{kind}"}}'),
            words={"cannot see": "yellow", "sees": "green"},
        )
        for kind, title in _EVIDENCE.items()
    ]
    last_seen = f"last_over_time(muse_run_work_open[1d]) and on ({TARGET}) ({SILENT})"
    work_open = first_of(on_hosts("muse_run_work_open"), last_seen, key=TARGET)
    return table(
        "What each exporter can see",
        "Without **processes**, a crash looks like silence until the heartbeat is stale, and a quiet command gives no "
        "heartbeat. Without **workspaces**, progress records are not read. Without **git**, commits are not seen. "
        "Run the exporter natively, or mount what is missing. **Work open** counts sessions, for a silent host "
        "as they were last seen. **Left out** are sessions past `max_sessions`, which no board shows.",
        [
            Text("Host", "host"),
            Number("Exporter", IS_REPORTING, words={"silent": UNKNOWN, "reporting": "green"}),
            Number("Work open", f"sum by ({TARGET}) ({work_open})"),
            *evidence,
            Number(
                "Left out",
                on_hosts('muse_exporter_sessions{status="omitted"}'),
                colour="yellow",
            ),
        ],
        rows=silent_first(),
        key=TARGET,
        size=size,
        empty="No exporter has reported",
    )


def silent_first() -> str:
    return first_of(f"0 * ({SILENT}) + 2", KNOWN, key=TARGET)
