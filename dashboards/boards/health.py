"""Whether the other boards can be believed."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from dashboards.boards import shared
from dashboards.parts.board import Panel, board
from dashboards.parts.colours import UNKNOWN
from dashboards.parts.links import Uid
from dashboards.parts.panels import HALF, QUARTER, THIRD, Size, bars, graph, number, timeline
from dashboards.parts.tables import Number, Text, table
from dashboards.parts.units import CLOCK
from dashboards.queries.exporters import (
    IS_REPORTING,
    KNOWN,
    REPORTING,
    TARGET,
    by_host,
    count_in_range,
    on_hosts,
    or_zero,
    per_interval,
)
from dashboards.queries.promql import age

PASS_AGE = "muse_exporter_last_pass_age_seconds"
LAG = "muse_exporter_lag_bytes"
PENDING = "muse_exporter_spans_pending"
DROPPED = "muse_exporter_spans_dropped_total"
STUCK_AFTER = 60
# The least that an axis reaches to, by unit, so that a healthy exporter's jitter stays flat.
CALM = {CLOCK: 5, "short": 10, "suffix:/s": 1, "bytes": 1024, "percentunit": 0.1}


def build() -> Dashboard:
    return board(
        Uid.HEALTH,
        "Whether the exporters report, keep up, understand the logs and deliver their spans.",
        [
            *_figures(),
            shared.visibility(Size(14, 6)),
            _reporting(),
            _exporters(),
            "Reading the logs",
            *_reading(),
            "Delivering spans",
            *_delivery(),
            "The exporter's own process",
            *_process(),
        ],
    )


def _each_host(title: str, description: str, query: str, unit: str = "short", size: Size = QUARTER) -> Panel:
    return graph(title, description, {"{{host}}": f"max by (host) ({by_host(query)})"}, unit, size=size).axis_soft_max(
        CALM[unit]
    )


def _figures() -> list[Panel]:
    return [
        number(
            "Hosts reporting",
            "Exporters whose last scrape succeeded.",
            f"count({REPORTING}) or vector(0)",
            colour="green",
        ),
        shared.silent_exporters(),
        shared.blind_exporters(),
        number(
            "Oldest pass",
            "Time since the slowest exporter finished a pass over its logs. It makes several a second.",
            f"max({on_hosts(PASS_AGE)})",
            CLOCK,
            colour="red",
            limit=STUCK_AFTER,
        ),
        number("Unread", "Written by Muse and not read yet.", f"sum({on_hosts(LAG)})", "bytes"),
        number(
            "Problems",
            "Unreadable lines and files. `muse-exporter status` on the host names them.",
            f"sum({on_hosts('muse_exporter_problems')})",
            colour="yellow",
        ),
        number(
            "Spans pending", "In the outboxes, to be sent when the backend accepts them.", f"sum({on_hosts(PENDING)})"
        ),
        number("Spans lost", "Dropped for good in the time range.", or_zero(count_in_range(DROPPED)), colour="red"),
    ]


def _reporting() -> Panel:
    return timeline(
        "Reporting",
        "When each exporter reported. While it is silent, nothing is known about its sessions.",
        {"{{host}}": (f"1 + min by (host) ({IS_REPORTING})", {"silent": UNKNOWN, "reporting": "green"})},
        Size(10, 6),
    ).per_page(10)


def _exporters() -> Panel:
    def sessions(status: str) -> str:
        return f'muse_exporter_sessions{{status="{status}"}}'

    return table(
        "Exporters",
        "**Dormant** sessions are on disk and not followed. While the **state file** cannot be written, a restart "
        "loses the newest counts and spans.",
        [
            Text("Host", "host"),
            Text("Target", "instance"),
            Text("Version", "version", width=90),
            Number("Up for", age(on_hosts("process_start_time_seconds")), CLOCK, width=110),
            Number("Last pass", PASS_AGE, CLOCK, colour="red", limit=STUCK_AFTER, width=110),
            Number("Unread", LAG, "bytes", width=100),
            Number("Sessions", sessions("exported"), width=100),
            Number("Dormant", sessions("dormant"), width=100),
            Number("Problems", "muse_exporter_problems", colour="yellow", width=100),
            Number("Spans pending", PENDING, width=130),
            Number("Set aside", "muse_exporter_spans_set_aside", colour="yellow", width=100),
            Number(
                "State file",
                "muse_exporter_state_writable",
                words={"not writable": "red", "writable": "green"},
                width=120,
            ),
        ],
        rows=shared.silent_first(),
        within=KNOWN,
        key=TARGET,
        size=Size(24, 6),
        empty="No exporter has reported",
    )


def _reading() -> list[Panel]:
    unknown = count_in_range("muse_exporter_unknown_records_total", "type")
    return [
        _each_host(
            "Records read",
            "Log records a second.",
            "rate(muse_exporter_records_total[$__rate_interval])",
            "suffix:/s",
            THIRD,
        ),
        _each_host(
            "Unread log",
            "Written by Muse and not read yet. It should fall back to 0 at once.",
            LAG,
            "bytes",
            THIRD,
        ),
        _each_host(
            "Time since a pass",
            "If it climbs, the tailer is stuck and states are out of date.",
            PASS_AGE,
            CLOCK,
            THIRD,
        ),
        table(
            "Unknown record types",
            "Records that this version does not know. A few are normal; many, after an upgrade of Muse, mean that its "
            "format has changed.",
            [Text("Type", "type"), Number("Records", None, width=100)],
            rows=f"{unknown} > 0",
            key="type",
            size=THIRD,
            empty="None in this time range",
        ),
        bars(
            "Lines skipped",
            "Lines that could not be decoded.",
            {"{{cause}}": per_interval("muse_exporter_bad_lines_total", "cause")},
            size=THIRD,
        ),
        bars(
            "Errors",
            "Files that could not be read, faults in handling a session, and failed writes of the state file.",
            {"{{stage}}": per_interval("muse_exporter_errors_total", "stage")},
            size=THIRD,
        ),
    ]


def _delivery() -> list[Panel]:
    return [
        _each_host(
            "Sent",
            "Spans a second that the backend accepted.",
            "rate(muse_exporter_spans_sent_total[$__rate_interval])",
            "suffix:/s",
        ),
        _each_host("Pending", "Spans in the outbox. They outlast a restart and an outage of the backend.", PENDING),
        _each_host(
            "Oldest pending", "How far traces are behind.", "muse_exporter_oldest_pending_span_age_seconds", CLOCK
        ),
        bars(
            "Lost", "Spans dropped for good, by reason.", {"{{reason}}": per_interval(DROPPED, "reason")}, size=QUARTER
        ),
    ]


def _process() -> list[Panel]:
    cpu = 'rate(process_cpu_seconds_total{job="muse-exporter"}[$__rate_interval])'
    return [
        _each_host("CPU", "100% is one core.", cpu, "percentunit", HALF),
        _each_host("Memory", "Resident.", 'process_resident_memory_bytes{job="muse-exporter"}', "bytes", HALF),
    ]
